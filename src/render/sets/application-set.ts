/** Generates an ApplicationSet's Applications as its controller does, and tells whether a change can alter them. */
import * as z from 'zod';
import { isRecord, valuesAt, type KubeObject } from '../../model/object.ts';
import type { Clone } from '../git/clone.ts';
import { manifestsOf, type Manifest } from '../manifests.ts';
import type { Programs } from '../programs.ts';
import { checked, mergePatch, overlaid, withoutEmptyFields, type Fields } from '../spec.ts';
import { joined } from '../tree.ts';
import { asUnknown, Unrenderable } from '../unrenderable.ts';
import { firstDocument, textsAt } from '../yaml.ts';
import { limited, parametersOf, typeOfGenerator, type GeneratorContext } from './generators.ts';
import { gitSchema, reachesGitGenerator } from './git-generator.ts';
import { Templates } from './templates.ts';
import { RESOURCES_FINALIZER } from '../../argocd/application.ts';

const fields = z.record(z.string(), z.unknown());
const setSchema = z.object({
  generators: z.array(fields),
  template: fields,
  goTemplate: z.boolean().nullish(),
  templatePatch: z.string().nullish(),
  syncPolicy: z.object({ preserveResourcesOnDeletion: z.boolean().nullish() }).nullish(),
});
type SetSpec = z.output<typeof setSchema>;

export interface SetContext extends Omit<GeneratorContext, 'templates'> {
  readonly programs: Programs;
}

/** A strategic merge patch. Of an Application's lists it merges only the finalizers, and it cannot change the project. */
function patched(application: Fields, text: string): Fields {
  const patch = firstDocument(text, 'templatePatch') ?? {};
  if (!isRecord(patch) || /"\$(patch|retainKeys|setElementOrder|deleteFromPrimitiveList)/.test(JSON.stringify(patch)))
    throw new Unrenderable('Its templatePatch must be a mapping, without directives such as $patch.');
  const added = textsAt(patch, 'metadata', 'finalizers');
  const finalizers = [...new Set([...added, ...textsAt(application, 'metadata', 'finalizers')])];
  const [project = null] = textsAt(application, 'spec', 'project');
  const result = mergePatch(application, patch);
  const emptied = isRecord(patch.metadata) && patch.metadata.finalizers === null;
  return mergePatch(result, { spec: { project }, metadata: emptied ? {} : { finalizers } }) as Fields;
}

async function applicationFrom(
  template: Fields,
  parameters: Fields,
  spec: SetSpec,
  templates: Templates,
): Promise<Fields> {
  const hasParameters = Object.keys(parameters).length > 0;
  const [filled, patch] = await Promise.all([
    hasParameters ? (templates.deep(template, parameters) as Promise<Fields>) : template,
    spec.templatePatch && templates.text(spec.templatePatch, parameters),
  ]);
  const cascades = hasParameters && !spec.syncPolicy?.preserveResourcesOnDeletion;
  const needsFinalizer = cascades && textsAt(filled, 'metadata', 'finalizers').length === 0;
  const application = needsFinalizer ? overlaid(filled, { metadata: { finalizers: [RESOURCES_FINALIZER] } }) : filled;
  return patch ? patched(application, patch) : application;
}

export async function generateApplications(set: KubeObject, context: SetContext): Promise<Manifest[]> {
  const spec = checked(setSchema, set.spec, "the ApplicationSet's spec");
  const templates = new Templates(spec.goTemplate ?? false, context.programs);
  let count = 0;
  const generated = spec.generators.map(async (generator) => {
    const [, { template: own }] = typeOfGenerator(generator);
    const template = overlaid(spec.template, isRecord(own) ? (withoutEmptyFields(own) as Fields) : {}, 'valuesObject');
    const all = await parametersOf(generator, { ...context, templates });
    return Promise.all(
      limited(all, (count += all.length)).map((one) => applicationFrom(template, one, spec, templates)),
    );
  });
  const names = new Set<string>();
  return (await Promise.all(generated)).flat().map((fields) => {
    const placed = overlaid(withoutEmptyFields(fields) as Fields, { metadata: { namespace: set.metadata.namespace } });
    const [application] = manifestsOf(
      { ...placed, apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
      'its template',
    );
    if (!application) throw new Unrenderable('It generates an Application without a name.');
    const { name } = application.metadata;
    if (names.has(name)) throw new Unrenderable(`It generates two Applications with the name ${name}.`);
    names.add(name);
    return application;
  });
}

/** The settings of each generator of this type, also within a matrix or a merge. */
export function generatorsIn(set: KubeObject, type: string): unknown[] {
  const within = (holder: unknown): unknown[] =>
    valuesAt(holder, ['generators']).flatMap((generator) => [
      ...valuesAt(generator, [type]),
      ...['matrix', 'merge'].flatMap((nested) => valuesAt(generator, [nested]).flatMap(within)),
    ]);
  return within(set.spec);
}

/** Whether the change to the files may alter what the set generates. In doubt it says yes. */
export function reachesSet(set: KubeObject, clone: Clone, newGitFileGlobbing: boolean): boolean {
  const probed = ['pathsExist', 'pathsDoNotExist'].flatMap((field) =>
    textsAt(generatorsIn(set, 'scmProvider'), 'filters', field),
  );
  if (probed.some((path) => clone.touches(joined(path)))) return true;
  try {
    const generators = generatorsIn(set, 'git').map((settings) => checked(gitSchema, settings, 'a git generator'));
    return generators.some((generator) => reachesGitGenerator(clone, generator, newGitFileGlobbing));
  } catch (error) {
    return Boolean(asUnknown(error));
  }
}
