/** Reads policies from files, and reports each problem with its line and column. Other kinds of object are skipped. */
import { existsSync } from 'node:fs';
import { UsageError } from '../../model/errors.ts';
import { groupOf, POLICY, PROFILE, type Kind } from '../../model/kind.ts';
import { isRecord } from '../../model/object.ts';
import { harmless } from '../../model/text.ts';
import { describeProblem, type Policy } from '../../policy/policy.ts';
import type { Profile } from '../../policy/profile/profile.ts';
import { adviceOn } from './advice.ts';
import { findFaults, findProfileFaults, type Diagnostic } from './diagnose.ts';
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
  /** Only the valid profiles. */
  readonly profiles: Profile[];
  /** Errors and warnings, in the order of the files. */
  readonly findings: PolicyProblem[];
}

/** The API server would drop the namespace without a warning. */
const NAMESPACED =
  'must not be set, because a policy acts on the whole cluster. To narrow it, use namespaceSelector on its parent and children';

/** Either the kind or the apiVersion is enough, so that a policy with a typo in one is reported and not skipped. */
function looksLikePolicy({ apiVersion, kind }: Record<string, unknown>): boolean {
  const group = typeof apiVersion === 'string' ? groupOf(apiVersion) : '';
  if (group === POLICY.group) return true;
  if (typeof kind !== 'string') return false;
  // Another project's kind can be close to ours, as Flux's ImagePolicy is.
  const isOthers = group !== '' && !closest(group, [POLICY.group]);
  const kinds = [POLICY.kind, PROFILE.kind];
  return isOthers ? kinds.includes(kind) : closest(kind, kinds) !== undefined;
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
  const isProfile = typeof value.kind === 'string' && closest(value.kind, [PROFILE.kind]) !== undefined;
  const find = isProfile ? findProfileFaults : findFaults;
  const { policy, profile, faults }: { policy?: Policy; profile?: Profile; faults: Diagnostic[] } = find(
    metadata ? { ...value, metadata } : value,
  );
  const what = isProfile ? 'profile' : 'policy';
  if (metadata && metadata.namespace)
    faults.push({ path: ['metadata', 'namespace'], part: 'key', message: NAMESPACED.replace('policy', what) });
  const name = metadata && metadata.name;
  const first = typeof name === 'string' ? named.get(`${what} ${name}`) : undefined;
  if (first) {
    const place = describePlace(first.fragment.placeOf([...first.path, 'metadata', 'name']));
    faults.push({ path: ['metadata', 'name'], message: `is also the name of the ${what} at ${place}` });
  } else named.set(`${what} ${String(name)}`, item);
  const findings = [
    ...faults.map((problem) => findingAt(item, 'error', problem)),
    ...(advise && policy ? adviceOn(policy) : []).map((problem) => findingAt(item, 'warning', problem)),
  ];
  if (policy && !first) review.policies.push(policy);
  if (profile && !first) review.profiles.push(profile);
  for (const finding of findings.sort((a, b) => a.line - b.line || a.column - b.column)) review.findings.push(finding);
}

async function reviewFiles(paths: readonly string[], advise: boolean): Promise<Review> {
  const review: Review = { policies: [], profiles: [], findings: [] };
  const named = new Map<unknown, Item>();
  for await (const source of sourcesIn(paths)) {
    for (const item of itemsIn(source, 'policies')) {
      if (item instanceof BadInput) review.findings.push({ ...item.place, severity: 'error', message: item.reason });
      else reviewItem(item, review, named, advise);
    }
  }
  return review;
}

function isEmpty({ policies, profiles, findings }: Review): boolean {
  return policies.length + profiles.length + findings.length === 0;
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

function valid<T>(found: T[], { findings }: Review, kind: Kind, paths: readonly string[]): T[] {
  if (findings.length > 0)
    throw new UsageError(findings.map((one) => harmless(`${describePlace(one)}: ${one.message}`)).join('\n'));
  if (found.length === 0) throw new UsageError(`no ${kind.kind} in ${paths.map(fileName).join(', ')}`);
  return found;
}

/** Returns at least one policy, all of them valid, or throws a UsageError that lists every problem. */
export async function readPolicies(paths: readonly string[]): Promise<Policy[]> {
  const review = await reviewPolicies(paths, false);
  return valid(review.policies, review, POLICY, paths);
}

/** The same for DeletionProfiles, in files and folders. */
export async function readProfiles(paths: readonly string[]): Promise<Profile[]> {
  const review = await reviewFiles(paths, false);
  return valid(review.profiles, review, PROFILE, paths);
}
