/** What `generate rbac` and `generate admission` share: flags, the kinds to work from, and the output. */
import { isScalar, visit, type Document } from 'yaml';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { KNOWN_KINDS } from '../../../model/known-kinds.ts';
import { describeNote, type Account, type Generated } from '../../../generate/resources/output.ts';
import { fileName } from '../../../read/files/files.ts';
import { readObjects } from '../../../read/files/objects.ts';
import { savedKinds } from '../../../read/files/saved-kinds.ts';
import { discover } from '../../../kube/discovery.ts';
import { NoCluster, type ClusterChoice } from '../../../kube/kubeconfig.ts';
import { Catalog } from '../../../model/catalog.ts';
import { messageOf, UsageError } from '../../../model/errors.ts';
import { CRD, kindIdOf } from '../../../model/kind.ts';
import { withClient } from '../../../read/policies.ts';
import { namespaceList, repeatable } from '../../options.ts';
import { outputFlag, printData, printYaml, warn, yamlDocument } from '../../render/output.ts';
import { commaList, DNS_LABEL } from '../../../model/flags.ts';

export interface GeneratorFlags extends ClusterChoice {
  readonly offline?: boolean;
  readonly crds?: readonly string[];
  readonly output: 'yaml' | 'json';
}

const SUBDOMAIN = `${DNS_LABEL}(?:\\.${DNS_LABEL})*`;
const DISCOVERY_MS = 15_000;

export function serviceAccount(text: string): Account {
  const [, namespace, name] = new RegExp(`^(${DNS_LABEL})/(${SUBDOMAIN})$`).exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('It must be NAMESPACE/NAME, such as kinship-system/kinship.');
  return { namespace, name };
}

/** An empty list, as from an unset variable, must not widen the output to the whole cluster. */
export function someNamespaces(text: string, earlier?: readonly string[]): string[] {
  if (commaList(text).length === 0) throw new InvalidArgumentError('It must name at least one namespace.');
  return namespaceList(text, earlier);
}

export function groupList(text: string, earlier: readonly string[] = []): string[] {
  const groups = commaList(text);
  const wrong = groups.find((group) => !new RegExp(`^${DNS_LABEL}\\.${SUBDOMAIN}$`).test(group));
  if (wrong !== undefined) throw new InvalidArgumentError(`"${wrong}" is not an API group such as example.org.`);
  return [...new Set([...earlier, ...groups])];
}

export function offlineFlag(): Option {
  return new Option('--offline', 'ask no cluster for its kinds').conflicts(['kubeconfig', 'context']);
}

export function withGeneratorFlags(command: Command): Command {
  return command
    .option('--category-groups <groups>', "API groups that hold the kinds of a policy's categories", groupList)
    .option('--crds <path>', 'a file or folder with the CRDs of kinds that no cluster serves yet', repeatable)
    .addOption(offlineFlag())
    .addOption(outputFlag(['yaml', 'json']));
}

/** Returns undefined if there is no cluster to ask. If a flag chose the cluster, failing to reach it is an error. */
export async function clusterKinds(flags: Omit<GeneratorFlags, 'output'>): Promise<Catalog | undefined> {
  if (flags.offline) return undefined;
  try {
    return await withClient(flags, (client) => discover(client, AbortSignal.timeout(DISCOVERY_MS)));
  } catch (error) {
    if ((flags.kubeconfig ?? flags.context) !== undefined) throw error;
    if (error instanceof NoCluster) return undefined;
    if (error instanceof UsageError) throw error;
    warn(`going on without the cluster: ${messageOf(error)}`);
    return undefined;
  }
}

/** Returns the cluster's kinds (without a cluster, the built-in table), plus the kinds of `--crds`. */
export async function catalogFrom(cluster: Catalog | undefined, { crds = [] }: GeneratorFlags): Promise<Catalog> {
  const base = cluster ?? KNOWN_KINDS;
  if (crds.length === 0) return base;
  const definitions = (await readObjects(crds)).objects.filter((object) => kindIdOf(object) === CRD.id);
  if (definitions.length === 0) throw new UsageError(`${crds.map(fileName).join(', ')}: holds no ${CRD.kind}`);
  const added = savedKinds(definitions).catalog.kinds.filter(({ id }) => !base.find(id));
  return new Catalog([...base.kinds, ...added], base.doubtful);
}

/** Puts each list of verbs or resources on one line, so that a role is easy to review. */
function compact(object: object): Document {
  const document = yamlDocument(object);
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document;
}

/** Prints the notes twice: on standard error, and as a comment in the YAML for whoever reviews it later. */
export function printWithNotes(
  { yaml, json }: { yaml: readonly object[]; json: object },
  notes: Generated['notes'],
  name: string,
  { output }: GeneratorFlags,
): void {
  const lines = notes.map(describeNote);
  lines.forEach(warn);
  if (output === 'json') printData(json, 'json');
  else printYaml(yaml.map(compact), [`Generated by \`kinship generate ${name}\`.`, ...lines].join('\n'));
  if (notes.some(({ incomplete }) => incomplete)) process.exitCode = 1;
}

export function printGenerated({ objects, notes }: Generated, name: string, flags: GeneratorFlags): void {
  printWithNotes({ yaml: objects, json: { apiVersion: 'v1', kind: 'List', items: objects } }, notes, name, flags);
}
