/** Renders everything that the change in a clone's working tree reaches. */
import { realpathSync, statSync } from 'node:fs';
import { UsageError } from '../model/errors.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { harmless } from '../model/text.ts';
import { Follower, type FollowOptions } from './follow.ts';
import { Clone, type CloneOptions } from './git/clone.ts';
import { Programs, type ProgramOptions } from './programs.ts';
import type { Live, RenderedChange } from './result.ts';
import { generatorsIn } from './sets/application-set.ts';
import { Charts, type ChartOptions } from './sources/charts.ts';
import { namespacedName } from './spec.ts';
import { Unrenderable } from './unrenderable.ts';
import { textsAt } from './yaml.ts';

export type ChangeOptions = CloneOptions & ProgramOptions & ChartOptions & FollowOptions;

interface Reader {
  readonly url: string;
  readonly revision: string;
  readonly isChart: boolean;
}

/** Every repository that a live source, template or generator names. */
function readersIn({ applications, applicationSets }: Pick<Live, 'applications' | 'applicationSets'>): Reader[] {
  const specs = [...valuesAt(applications, ['spec']), ...valuesAt(applicationSets, ['spec', 'template', 'spec'])];
  const sources = [['source'], ['sources'], ['sourceHydrator', 'drySource']].flatMap((path) => valuesAt(specs, path));
  return [...sources, ...applicationSets.flatMap((set) => generatorsIn(set, 'git'))].map((reader) => ({
    url: textsAt(reader, 'repoURL').join(),
    revision: [...textsAt(reader, 'targetRevision'), ...textsAt(reader, 'revision')].join(),
    isChart: textsAt(reader, 'chart').length > 0,
  }));
}

/** Throws a UsageError if the folder is no clone that Argo CD reads. What cannot be rendered is part of the result. */
export async function renderChange(folder: string, live: Live, options: ChangeOptions = {}): Promise<RenderedChange> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${harmless(folder)}: no such folder`);
  const programs = new Programs(realpathSync(folder), options);
  try {
    const readers = readersIn(live);
    const urls = (ofCharts: boolean): string[] =>
      readers.filter(({ isChart }) => isChart === ofCharts).map(({ url }) => url);
    const clone = await Clone.open(programs, folder, urls(false), options).catch((error: unknown) => {
      throw error instanceof Unrenderable ? new UsageError(error.message) : error;
    });
    const notes = [...clone.notes];
    if (!readers.some(({ url, revision }) => clone.isFollowedBy(url, revision))) {
      // A misspelt branch must not pass as a change that deletes nothing.
      if (!clone.difference)
        throw new UsageError(harmless(`the clone has no branch ${clone.base}, and no Application follows one`));
      notes.push(`No Application follows the branch ${clone.base}.`);
    }
    const charts = new Charts(programs, async () => [...urls(true), ...(await clone.chartRepositories())], options);
    const changes = await new Follower(live, { ...live, clone, programs, charts }, options).follow();
    const changedFiles = clone.difference && [...clone.difference.files].sort();
    const follows = (application: KubeObject): boolean =>
      readersIn({ applications: [application], applicationSets: [] }).some(
        ({ url, revision, isChart }) => !isChart && clone.isFollowedBy(url, revision),
      );
    const followers = live.applications.filter(follows).map(namespacedName);
    return { base: clone.base, changedFiles, ...changes, followers, notes: notes.map(harmless) };
  } finally {
    await programs.close();
  }
}
