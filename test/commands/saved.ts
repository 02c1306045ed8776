/** Runs a command on saved objects. */
import { kinship, type Fields, type Obj } from '../support/index.ts';

export function onSaved(objects: Obj[], ...args: string[]) {
  return kinship([...args, '--from', '-'], { stdin: JSON.stringify(objects) });
}

/** What `doctor` finds of one risk. */
export async function findingsOf(risk: string, objects: Obj[]): Promise<Fields[]> {
  const findings: Fields[] = JSON.parse((await onSaved(objects, 'doctor', '-o', 'json')).stdout);
  return findings.filter((finding) => finding.risk === risk);
}
