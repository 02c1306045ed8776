/** Flags that several commands share, and the parsers of their values. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import { commaList, DNS_LABEL, variableOf } from '../model/flags.ts';

export const POLICY_ARGUMENT =
  "shipped policies by name, files, folders, or - for standard input (default: the cluster's policies)";
export const OBJECT_ARGUMENT = 'KIND/NAME or KIND NAME, as kubectl takes it: pvc/data, deployments.apps web';

/** A flag that can also be set by its variable. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(variableOf(option.name()));
}

export function withClusterFlags(command: Command): Command {
  return command
    .addOption(
      setting('--kubeconfig <file>', "the kubeconfig (default: $KUBECONFIG, ~/.kube/config, or the Pod's account)"),
    )
    .addOption(setting('--context <name>', "the kubeconfig's context"));
}

export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function instanceLabelsFlag(): Option {
  return setting('--instance-labels <keys>', 'labels by which Argo CD tracks; "" where it tracks only by annotation')
    .argParser(commaList)
    .default(DEFAULT_INSTANCE_LABELS, DEFAULT_INSTANCE_LABELS.join());
}

/** The value of `--instance-labels` if the user gave one. Otherwise the flag holds the default list itself. */
export function givenLabels({
  instanceLabels,
}: {
  readonly instanceLabels: readonly string[];
}): readonly string[] | undefined {
  return instanceLabels === DEFAULT_INSTANCE_LABELS ? undefined : instanceLabels;
}

/** Returns the names sorted and without repeats. The flag may be given more than once. */
export function namespaceList(text: string, earlier: readonly string[] = []): string[] {
  const names = commaList(text);
  const wrong = names.find((name) => !new RegExp(`^${DNS_LABEL}$`).test(name));
  if (wrong !== undefined) throw new InvalidArgumentError(`"${wrong}" is not the name of a namespace.`);
  return [...new Set([...earlier, ...names])].sort();
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) {
      throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
    }
    return Number(text);
  };
}

/** Parses a duration such as 30s into milliseconds. */
export function duration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smh])$/.exec(text) ?? [];
  const ms = Number(amount) * ({ s: 1000, m: 60_000, h: 3_600_000 }[unit] ?? NaN);
  if (!(ms >= 1000 && ms <= 24 * 3_600_000))
    throw new InvalidArgumentError('It must be from 1s to 24h, such as 30s or 5m.');
  return ms;
}

export function boolean(text: string): boolean {
  if (!/^(true|false|1|0|)$/i.test(text)) throw new InvalidArgumentError('It must be true or false.');
  return /^(true|1)$/i.test(text);
}

export function oneNamespace(text: string): string {
  const [name, other] = namespaceList(text);
  if (!name || other) throw new InvalidArgumentError('It must be one namespace.');
  return name;
}

/** An empty value means the same as no flag. */
export function namespaceFlag(description: string): Option {
  return new Option('-n, --namespace <name>', description).argParser((text) =>
    commaList(text).length > 0 ? oneNamespace(text) : '',
  );
}
