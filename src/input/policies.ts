/** Policies from files, with every problem at its place. Objects of other kinds are passed over. */
import { UsageError } from '../model/errors.ts';
import { groupOf, POLICY } from '../model/kind.ts';
import { isRecord } from '../model/object.ts';
import { harmless } from '../model/text.ts';
import { describeProblem, type Policy } from '../policy/policy.ts';
import { adviceOn } from './advice.ts';
import { findFaults, type Fault } from './diagnose.ts';
import { itemsIn, type Item } from './documents.ts';
import { fileName, sourcesIn } from './files.ts';
import { BadInput } from './fragment.ts';
import { describePlace, type Place } from './place.ts';
import { closest } from './spelling.ts';

export interface PolicyProblem extends Place {
  readonly severity: 'error' | 'warning';
  readonly message: string;
}

export interface Review {
  /** The valid ones. */
  readonly policies: Policy[];
  /** In the order of the files. */
  readonly findings: PolicyProblem[];
}

/** One slip, in its kind or in its apiVersion, must not let a policy pass unseen. */
function claimsToBePolicy({ apiVersion, kind }: Record<string, unknown>): boolean {
  if (typeof apiVersion === 'string' && groupOf(apiVersion) === POLICY.group) return true;
  return typeof kind === 'string' && closest(kind, [POLICY.kind]) !== undefined;
}

function findingAt({ fragment, path }: Item, severity: PolicyProblem['severity'], fault: Fault): PolicyProblem {
  return { ...fragment.placeOf([...path, ...fault.path], fault.part), severity, message: describeProblem(fault) };
}

/** @param named The first policy of each name so far. */
function review(item: Item, named: Map<unknown, Item>, advise: boolean): Review {
  const { value } = item;
  if (!isRecord(value) || !claimsToBePolicy(value)) return { policies: [], findings: [] };
  // Generators write `annotations:` with nothing after it.
  const metadata =
    isRecord(value.metadata) &&
    Object.fromEntries(Object.entries(value.metadata).filter(([, field]) => field !== null));
  const { policy, faults } = findFaults(metadata ? { ...value, metadata } : value);
  const name = metadata && metadata.name;
  const first = typeof name === 'string' ? named.get(name) : undefined;
  if (first) {
    const place = describePlace(first.fragment.placeOf([...first.path, 'metadata', 'name']));
    faults.push({ path: ['metadata', 'name'], message: `is also the name of the policy at ${place}` });
  } else named.set(name, item);
  const findings = [
    ...faults.map((fault) => findingAt(item, 'error', fault)),
    ...(advise && policy ? adviceOn(policy) : []).map((fault) => findingAt(item, 'warning', fault)),
  ];
  return {
    policies: policy && !first ? [policy] : [],
    findings: findings.sort((a, b) => a.line - b.line || a.column - b.column),
  };
}

/** Reads files, folders and `-`. Throws only if one cannot be read at all, or if there is no policy. */
export async function reviewPolicies(paths: readonly string[], advise = true): Promise<Review> {
  const { policies, findings }: Review = { policies: [], findings: [] };
  const named = new Map<unknown, Item>();
  for await (const source of sourcesIn(paths)) {
    for (const item of itemsIn(source, 'policies')) {
      if (item instanceof BadInput) {
        findings.push({ ...item.place, severity: 'error', message: item.reason });
        continue;
      }
      const one = review(item, named, advise);
      policies.push(...one.policies);
      for (const finding of one.findings) findings.push(finding);
    }
  }
  if (policies.length + findings.length === 0)
    throw new UsageError(`no ${POLICY.kind} in ${paths.map(fileName).join(', ')}`);
  return { policies, findings };
}

/** At least one policy, and all of them valid, or a UsageError that lists every problem. */
export async function readPolicies(paths: readonly string[]): Promise<Policy[]> {
  const { policies, findings } = await reviewPolicies(paths, false);
  if (findings.length > 0)
    throw new UsageError(findings.map((one) => harmless(`${describePlace(one)}: ${one.message}`)).join('\n'));
  return policies;
}
