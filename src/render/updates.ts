/** What a live Application or ApplicationSet becomes when its parent applies it, or its ApplicationSet updates it. */
import { isDeepStrictEqual } from 'node:util';
import { isRecord, own, parseJson, valuesAt, type KubeObject } from '../model/object.ts';
import { mergePatch, specOf, withoutEmptyFields, type Fields } from './spec.ts';
import { asUnknown, Unrenderable } from './unrenderable.ts';
import { textsAt } from './yaml.ts';
import { LAST_APPLIED } from '../model/keys.ts';
import { pathOfPointer } from '../argocd/ignored-differences.ts';
import { applyMethodOf } from '../deletion/after-sync.ts';

/** Applies as kubectl does: a field that someone else set stays, and one that was applied before and is gone now goes. */
function threeWay(live: unknown, last: unknown, wanted: unknown): unknown {
  if (!isRecord(wanted) || !isRecord(live)) return wanted;
  const before = isRecord(last) ? last : {};
  const others = Object.entries(live).filter(([key]) => !Object.hasOwn(before, key) && !Object.hasOwn(wanted, key));
  const applied = Object.entries(wanted).map(([key, value]) => [
    key,
    threeWay(own(live, key), own(before, key), value),
  ]);
  return Object.fromEntries([...others, ...applied]);
}

/** The paths of rules that ignore differences. A jq expression that is more than a path is cut where the path ends. */
function ignoredPaths(rules: readonly unknown[]): { path: readonly string[]; exact: boolean }[] {
  const pointers = textsAt(rules, 'jsonPointers').map((text) => ({
    path: pathOfPointer(text),
    exact: true,
  }));
  const expressions = textsAt(rules, 'jqPathExpressions').map((text) => {
    const plain = /^(\.\w+)*/.exec(text.trim())?.[0] ?? '';
    return { path: plain.split('.').slice(1), exact: plain === text.trim() };
  });
  return [...pointers, ...expressions];
}

function at(value: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (inner, step) => (typeof inner === 'object' && inner ? own(inner as Fields, step) : undefined),
    value,
  );
}

function withValueAt(target: unknown, [step, ...rest]: readonly string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(target))
    return target.map((item: unknown, index) => (String(index) === step ? withValueAt(item, rest, value) : item));
  return { ...(isRecord(target) ? target : {}), [step]: withValueAt(at(target, [step]), rest, value) };
}

/** Keeps the live values of the fields whose differences are ignored. */
function keepingIgnored(live: KubeObject, wanted: KubeObject, rules: readonly unknown[]): KubeObject {
  return ignoredPaths(rules).reduce((object, { path, exact }) => {
    if (path[0] !== undefined && path[0] !== 'spec') return object;
    if (isDeepStrictEqual(withoutEmptyFields(at(live, path)), withoutEmptyFields(at(object, path)))) return object;
    if (exact) return withValueAt(object, path, at(live, path)) as KubeObject;
    throw new Unrenderable(
      'A jq expression decides which of its fields are updated, and Kinship does not evaluate jq.',
    );
  }, wanted);
}

/** The object after the Application `parent` has synced this manifest of it. */
export function applied(live: KubeObject | undefined, manifest: KubeObject, parent: KubeObject): KubeObject {
  if (!live) return { ...manifest, status: undefined };
  const last = parseJson(own(live.metadata.annotations, LAST_APPLIED));
  const syncOptions = textsAt(parent.spec, 'syncPolicy', 'syncOptions');
  // The other methods do not keep the last-applied configuration up to date.
  const isThreeWay = last && applyMethodOf(syncOptions, manifest, live) === 'ClientSide';
  const spec = isThreeWay ? threeWay(live.spec, at(last, ['spec']), manifest.spec) : manifest.spec;
  const metadata = mergePatch(live.metadata, {
    annotations: manifest.metadata.annotations ?? {},
  }) as KubeObject['metadata'];
  const finalizers = manifest.metadata.finalizers ?? (at(last, ['metadata', 'finalizers']) ? [] : metadata.finalizers);
  const respects = syncOptions.includes('RespectIgnoreDifferences=true');
  const rules = valuesAt(respects ? parent.spec : {}, ['ignoreDifferences']).filter((rule) => {
    const fits = (field: string, value?: string): boolean =>
      textsAt(rule, field).every((text) => text === '*' || text === value);
    return (
      fits('kind', manifest.kind) &&
      fits('group', 'argoproj.io') &&
      fits('name', metadata.name) &&
      fits('namespace', metadata.namespace)
    );
  });
  return keepingIgnored(live, { ...live, metadata: { ...metadata, finalizers }, spec }, rules);
}

/** The Application after its ApplicationSet has updated it. */
export function regenerated(live: KubeObject | undefined, generated: KubeObject, set: KubeObject): KubeObject {
  if (!live) return generated;
  const { name, finalizers, annotations } = generated.metadata;
  const rules = valuesAt(set.spec, ['ignoreApplicationDifferences']).filter((rule) =>
    textsAt(rule, 'name').every((one) => one === name),
  );
  const metadata = { ...live.metadata, finalizers, annotations: { ...live.metadata.annotations, ...annotations } };
  return keepingIgnored(live, { ...live, metadata, spec: generated.spec }, rules);
}

/** Whether the two Applications render the same files in the same way. In doubt it says no. */
export function hasSameSources(a: KubeObject, b: KubeObject): boolean {
  try {
    return isDeepStrictEqual(specOf(a), specOf(b));
  } catch (error) {
    return !asUnknown(error);
  }
}

export function hasSameSpec(a: KubeObject, b: KubeObject): boolean {
  return isDeepStrictEqual(withoutEmptyFields(a.spec), withoutEmptyFields(b.spec));
}
