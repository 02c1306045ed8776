import { Command, InvalidArgumentError } from 'commander';
import { diagnose } from '../../doctor/diagnose.ts';
import { RISKS, type Risk } from '../../doctor/finding.ts';
import { withInventory, withInventoryFlags, type InventoryFlags } from '../inventory.ts';
import { commaList } from '../options.ts';
import { findingLines } from '../render/doctor.ts';
import { outputFlag, print, printData, type Format } from '../render/output.ts';

interface Flags extends InventoryFlags {
  readonly output: Format;
  readonly ignore?: readonly Risk[];
}

function riskList(text: string, earlier: readonly Risk[] = []): Risk[] {
  const risks = commaList(text).map((word) => {
    const risk = RISKS.find((one) => one.toLowerCase() === word.toLowerCase());
    if (!risk) throw new InvalidArgumentError(`"${word}" is not one of ${RISKS.join(', ')}.`);
    return risk;
  });
  return [...earlier, ...risks];
}

async function doctor(flags: Flags): Promise<void> {
  const { inventory, all } = await withInventory(flags, async (read) => ({ ...read, all: await diagnose(read) }));
  const { snapshot, predictor } = inventory;
  const findings = all.filter(({ risk }) => !flags.ignore?.includes(risk));
  if (findings.length > 0) process.exitCode = 1;
  if (flags.output === 'text') print(findingLines(findings, [...snapshot.store.entries()].length, predictor.argocd));
  else printData(findings, flags.output);
}

export function doctorCommand(): Command {
  return withInventoryFlags(new Command('doctor'))
    .description('Find what Argo CD would prune, delete or hide by mistake. It needs no policy, and writes nothing.')
    .addOption(outputFlag())
    .option('--ignore <risks>', 'leave out these risks, such as Hidden,AnchorOnly', riskList)
    .addHelpText(
      'after',
      '\nExample:\n  kinship doctor\n  kinship doctor --context prod --argocd-context hub -n shop -o json',
    )
    .action(doctor);
}
