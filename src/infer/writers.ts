/** Says what a child's field managers and labels prove about who created it. */
import type { CachedObject } from '../model/cached-object.ts';
import { own } from '../model/object.ts';
import { domainOf, mentionsKind, wordsOf } from './evidence/evidence.ts';
import type { Inventory } from './inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { CONTROL_PLANE, isHandMade } from './traces.ts';

type Traces = Pick<Inventory, 'traceOf'>;

/** A field manager is named after the program or its client library by default, so many programs share these. */
const COMMON_MANAGER =
  /^(manager|controller|controller[-_]?manager|operator|main|app|server|bin|binary|entrypoint|cmd|run|unknown|before-first-apply|openapi-generator|swagger-codegen|go-http-client|okhttp|fabric8.*|kubernetes-(java|python)?-?client.*|vert\.x.*|java.*|python.*|kopf|node|node-fetch|axios|undici|curl|mozilla|ansible-operator|helm-operator|shell-operator)$/i;
/** What one of these has written was created by a person, even if an operator has added to it since. */
const CREATING_TOOL = /^(kubectl(-create|-client-side-apply)?|terraform.*|hashicorp|pulumi.*)$/i;
const COMMON_VENDORS = ['k8s', 'x-k8s', 'kubernetes', 'github', 'example'];
export const MAKER_KEY = /(^|[/.-])(managed-by|created-by|heritage)$/;

export function isCommonManager(manager: string): boolean {
  return COMMON_MANAGER.test(manager) || CONTROL_PLANE.test(manager);
}

/** What a workload's program may be called: as the workload is, with or without a suffix, or as its chart says. */
function programNamesOf({ name, labels }: CachedObject): string[] {
  const program = name.replace(/-controller(-manager)?$/, '');
  return [name, program, own(labels, 'app.kubernetes.io/name') ?? name];
}

function namesWorkload(text: string, workload: CachedObject): boolean {
  return programNamesOf(workload).includes(text) || (text.includes('-') && workload.name.endsWith(`-${text}`));
}

/** Whether the child is named after the workload's program, and has a label in that program's own domain. */
function isMarkedByProgram({ name, labels }: CachedObject, workload: CachedObject): boolean {
  const squashed = (text: string): string => text.replaceAll('-', '');
  const domains = Object.keys(labels).map((key) => squashed(domainOf(key)));
  const isMarked = (program: string): boolean =>
    name.startsWith(`${program}-`) && domains.some((domain) => domain.startsWith(`${squashed(program)}.`));
  return workload.kind.group === 'apps' && programNamesOf(workload).some(isMarked);
}

/** Whether the text names the kind or the vendor of a custom resource, or an operator's workload. */
function namesOperatorOf(text: string, parent: CachedObject): boolean {
  if (!isCustom(parent.kind)) return parent.kind.group === 'apps' && namesWorkload(text, parent);
  const vendor = parent.kind.group.split('.').at(-2) ?? '';
  const isVendor = !COMMON_VENDORS.includes(vendor) && `-${wordsOf(text).join('-')}-`.includes(`-${vendor}-`);
  return isVendor || mentionsKind(text, parent);
}

/** Finds an uncommon field manager of the child that also writes the parent's status, or is named after the parent. */
export function operatorManager(child: CachedObject, parent: CachedObject, { traceOf }: Traces): string | undefined {
  const isParents = (author: string): boolean =>
    traceOf(parent).statusWriters.includes(author) ||
    namesOperatorOf(author, parent) ||
    (isCustom(parent.kind) && author.endsWith(`/${parent.name}`));
  return traceOf(child).authors.find((author) => !isCommonManager(author) && isParents(author));
}

/** The values of the object's labels such as `managed-by`. */
export function makerLabelsOf({ labels }: CachedObject): string[] {
  return Object.entries(labels).flatMap(([key, value]) => (MAKER_KEY.test(key) ? value : []));
}

/** Whether such a label, which was not copied from the parent, names the parent's operator. */
function isLabelledByOperator(child: CachedObject, parent: CachedObject): boolean {
  return makerLabelsOf(child).some((value) => !makerLabelsOf(parent).includes(value) && namesOperatorOf(value, parent));
}

/**
 * Who created the child, as far as a possible parent is concerned. `alike` is a program with the field manager of the
 * parent's status, which proves nothing because the name is a common one. It is `unknown` if the parent has no status.
 */
export type Maker = 'person' | 'operator' | 'alike' | 'another' | 'unknown';

export function makerOf(child: CachedObject, parent: CachedObject, traces: Traces): Maker {
  const [{ authors }, { statusWriters }] = [traces.traceOf(child), traces.traceOf(parent)];
  if (isHandMade({ writers: authors }) || authors.some((author) => CREATING_TOOL.test(author))) return 'person';
  if (operatorManager(child, parent, traces) !== undefined || isLabelledByOperator(child, parent)) return 'operator';
  if (authors.every(isCommonManager) && isMarkedByProgram(child, parent)) return 'operator';
  const programs = authors.filter((author) => !CONTROL_PLANE.test(author));
  if (statusWriters.length === 0 || programs.length === 0) return 'unknown';
  return programs.some((program) => statusWriters.includes(program)) ? 'alike' : 'another';
}
