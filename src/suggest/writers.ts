/** Says what a child's field managers and keys prove about who created it. */
import type { Inventory } from '../inventory/inventory.ts';
import { isCustom } from '../inventory/kinds.ts';
import { CONTROL_PLANE } from '../inventory/traces.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { own } from '../model/object.ts';
import { isCommonKey, isInGroupOf, mentionsKind, wordsOf } from './evidence/evidence.ts';

type Traces = Pick<Inventory, 'traceOf'>;

/** A field manager is named after the program or its client library by default, so many programs share these. */
const COMMON_MANAGER =
  /^(manager|controller|controller[-_]?manager|operator|main|app|server|bin|binary|entrypoint|cmd|run|unknown|before-first-apply|openapi-generator|swagger-codegen|go-http-client|okhttp|fabric8.*|kubernetes-(java|python)?-?client.*|vert\.x.*|java.*|python.*|kopf|node|node-fetch|axios|undici|curl|mozilla|ansible-operator|helm-operator|shell-operator)$/i;
const COMMON_VENDORS = ['k8s', 'x-k8s', 'kubernetes', 'github', 'example'];
export const MAKER_KEY = /(^|[/.-])(managed-by|created-by|heritage)$/;

export function isCommonManager(manager: string): boolean {
  return COMMON_MANAGER.test(manager) || CONTROL_PLANE.test(manager);
}

/** Whether the text is made of the object's name, or of the name that its chart gives the program. */
export function namesWorkload(text: string, { name, labels }: CachedObject): boolean {
  const names = [name, name.replace(/-controller-manager$/, ''), own(labels, 'app.kubernetes.io/name')];
  return names.includes(text) || (text.includes('-') && name.endsWith(`-${text}`));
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
  return traceOf(child).writers.find(
    (writer) =>
      !isCommonManager(writer) && (traceOf(parent).statusWriters.includes(writer) || namesOperatorOf(writer, parent)),
  );
}

/** Whether a label such as `managed-by`, which was not copied from the parent, names the parent's operator. */
export function isLabelledByOperator(child: CachedObject, parent: CachedObject): boolean {
  return Object.entries(child.labels).some(
    ([key, value]) => MAKER_KEY.test(key) && own(parent.labels, key) !== value && namesOperatorOf(value, parent),
  );
}

/** Whether the child has a label or annotation in the parent's API group that it has not copied from the parent. */
export function hasKeyOfOperator(child: CachedObject, parent: CachedObject, { traceOf }: Traces): boolean {
  const keysOf = (entry: CachedObject): string[] => Object.keys({ ...entry.labels, ...traceOf(entry).annotations });
  return keysOf(child).some((key) => !isCommonKey(key) && isInGroupOf(key, parent) && !keysOf(parent).includes(key));
}

/**
 * Compares the child's field managers with those of the parent's status. `same` alone proves nothing, because the name
 * may be a common one, and `unknown` is for a parent that has no status.
 */
export function compareWriters(
  child: CachedObject,
  parent: CachedObject,
  { traceOf }: Traces,
): 'same' | 'different' | 'unknown' {
  const [{ writers }, { statusWriters }] = [traceOf(child), traceOf(parent)];
  if (statusWriters.length === 0 || writers.length === 0) return 'unknown';
  return writers.some((writer) => statusWriters.includes(writer)) ? 'same' : 'different';
}
