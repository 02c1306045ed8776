/** Reads policies from files, and reports each problem with its line and column. Other kinds of object are skipped. */
import { existsSync } from 'node:fs';
import { UsageError } from '../../model/errors.ts';
import { groupOf, POLICY } from '../../model/kind.ts';
import { isRecord } from '../../model/object.ts';
import { harmless } from '../../model/text.ts';
import { describeProblem, type Policy } from '../../policy/policy.ts';
import { adviceOn } from './advice.ts';
import { findFaults, type Diagnostic } from './diagnose.ts';
import { itemsIn, type Item } from './documents.ts';
import { fileName, sourcesIn } from './files.ts';
import { BadInput } from './fragment.ts';
import { describePlace, type Place } from './place.ts';
import { hintAtShipped, isBareName, shippedFiles } from './shipped.ts';
import { closest } from './spelling.ts';

export interface PolicyProblem extends Place {
  readonly severity: 'error' | 'warning';
  readonly message: string;
}

export interface Review {
  /** Only the valid policies. */
  readonly policies: Policy[];
  /** Errors and warnings, in the order of the files. */
  readonly findings: PolicyProblem[];
}

/** The API server would drop the namespace without a warning. */
const NAMESPACED =
  'must not be set, because a policy acts on the whole cluster. To narrow it, use namespaceSelector on its parent and children';

/** Either the kind or the apiVersion is enough, so that a policy with a typo in one is reported and not skipped. */
function looksLikePolicy({ apiVersion, kind }: Record<string, unknown>): boolean {
  if (typeof apiVersion === 'string' && groupOf(apiVersion) === POLICY.group) return true;
  return typeof kind === 'string' && closest(kind, [POLICY.kind]) !== undefined;
}

function findingAt({ fragment, path }: Item, severity: PolicyProblem['severity'], problem: Diagnostic): PolicyProblem {
  return { ...fragment.placeOf([...path, ...problem.path], problem.part), severity, message: describeProblem(problem) };
}

/** Adds the item's policy and problems to `review`. `named` has the first policy that was read under each name. */
function reviewItem(item: Item, review: Review, named: Map<unknown, Item>, advise: boolean): void {
  const { value } = item;
  if (!isRecord(value) || !looksLikePolicy(value)) return;
  // Generators write `annotations:` with no value, which counts as absent.
  const metadata =
    isRecord(value.metadata) &&
    Object.fromEntries(Object.entries(value.metadata).filter(([, field]) => field !== null));
  const { policy, faults } = findFaults(metadata ? { ...value, metadata } : value);
  if (metadata && metadata.namespace)
    faults.push({ path: ['metadata', 'namespace'], part: 'key', message: NAMESPACED });
  const name = metadata && metadata.name;
  const first = typeof name === 'string' ? named.get(name) : undefined;
  if (first) {
    const place = describePlace(first.fragment.placeOf([...first.path, 'metadata', 'name']));
    faults.push({ path: ['metadata', 'name'], message: `is also the name of the policy at ${place}` });
  } else named.set(name, item);
  const findings = [
    ...faults.map((problem) => findingAt(item, 'error', problem)),
    ...(advise && policy ? adviceOn(policy) : []).map((problem) => findingAt(item, 'warning', problem)),
  ];
  if (policy && !first) review.policies.push(policy);
  for (const finding of findings.sort((a, b) => a.line - b.line || a.column - b.column)) review.findings.push(finding);
}

async function reviewFiles(paths: readonly string[], advise: boolean): Promise<Review> {
  const { policies, findings }: Review = { policies: [], findings: [] };
  const named = new Map<unknown, Item>();
  for await (const source of sourcesIn(paths)) {
    for (const item of itemsIn(source, 'policies')) {
      if (item instanceof BadInput) findings.push({ ...item.place, severity: 'error', message: item.reason });
      else reviewItem(item, { policies, findings }, named, advise);
    }
  }
  return { policies, findings };
}

function isEmpty({ policies, findings }: Review): boolean {
  return policies.length + findings.length === 0;
}

/**
 * Turns the name of a shipped policy into its file. A file or folder of the same name comes first if it holds a policy.
 * Many repositories have a folder such as cert-manager that holds none.
 */
async function pathOf(argument: string): Promise<string> {
  if (!isBareName(argument)) return argument;
  const shipped = shippedFiles().get(argument);
  if (existsSync(argument)) return shipped && isEmpty(await reviewFiles([argument], false)) ? shipped : argument;
  if (!shipped) throw new UsageError(`${argument}: no such file, folder or shipped policy${hintAtShipped(argument)}`);
  return shipped;
}

/** Reads files, folders, `-` and shipped policies. Throws only if one cannot be read at all, or if there is no policy. */
export async function reviewPolicies(given: readonly string[], advise = true): Promise<Review> {
  const review = await reviewFiles(await Promise.all(given.map(pathOf)), advise);
  if (isEmpty(review)) throw new UsageError(`no ${POLICY.kind} in ${given.map(fileName).join(', ')}`);
  return review;
}

/** Returns at least one policy, all of them valid, or throws a UsageError that lists every problem. */
export async function readPolicies(paths: readonly string[]): Promise<Policy[]> {
  const { policies, findings } = await reviewPolicies(paths, false);
  if (findings.length > 0)
    throw new UsageError(findings.map((one) => harmless(`${describePlace(one)}: ${one.message}`)).join('\n'));
  return policies;
}
