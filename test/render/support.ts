import { afterEach } from '@jest/globals';
import { renderChange, type ChangeOptions } from '../../src/render/change.ts';
import type { Live, RenderedChange } from '../../src/render/result.ts';
import { app, appSpec, Repository, useRenderers, type Files } from '../support/gitops.ts';
import { GIT_ENV, type Fields, type Obj } from '../support/index.ts';

await useRenderers();
Object.assign(process.env, { GIT_CONFIG_GLOBAL: GIT_ENV.GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM: '1' });

const made: Repository[] = [];
afterEach(() => made.splice(0).forEach(({ folder }) => folder.remove()));

export function repository(files?: Files | ((url: string) => Files)): Repository {
  made.push(new Repository(files));
  return made.at(-1)!;
}

export type Options = ChangeOptions & { live?: Partial<Live> };

export function render(
  { clone }: Repository,
  objects: Obj[],
  { live, ...options }: Options = {},
): Promise<RenderedChange> {
  const ofKind = (kind: string) => objects.filter((object) => object.kind === kind);
  const cluster = { argoCdNamespace: 'argocd', clusters: [], settings: {}, kubeVersion: 'v1.34.3', apiVersions: [] };
  return renderChange(
    clone,
    { ...cluster, applications: ofKind('Application'), applicationSets: ofKind('ApplicationSet'), ...live },
    options,
  );
}

/** For each Application and set that is reached, the names of what it gives, or why that is not known. */
export function summary({ applications, applicationSets }: RenderedChange): Record<string, string[] | string> {
  const entries = [
    ...applications.map((one) => [one, one.rendering] as const),
    ...applicationSets.map((one) => [one, one.generation] as const),
  ];
  return Object.fromEntries(
    entries.map(([{ object }, result]) => {
      if (result.outcome === 'Unknown' || result.outcome === 'Unchanged')
        return [object.metadata.name, 'reason' in result ? result.reason : 'Unchanged'];
      return [
        object.metadata.name,
        ('manifests' in result ? result.manifests : result.applications).map(({ metadata }) => metadata.name),
      ];
    }),
  );
}

/** What one Application gives when a change adds these files. */
export async function renderFiles(
  files: Files,
  source: Fields | Fields[],
  options?: Options,
): Promise<string[] | string | undefined> {
  const made = repository();
  made.write(files);
  return summary(await render(made, [app('shop', appSpec(made.url, source))], options)).shop;
}
