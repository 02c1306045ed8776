/** Answers what merging the change in a clone will destroy. */
import { ANY_OBJECT } from '../../../deletion/effects.ts';
import { counted, listed } from '../../../model/text.ts';
import type { ReportProgress } from '../../../read/cluster.ts';
import type { Clusters } from '../../../read/reader.ts';
import { readWholeClusters, type WholeReadOptions } from '../../../read/whole-cluster.ts';
import { renderChange } from '../../../render/change.ts';
import type { RenderedChange } from '../../../render/result.ts';
import { reportOn, type ImpactReport } from '../report.ts';
import { judgeChange } from './judge.ts';
import { readLive, type LiveOptions } from './live.ts';
import { parseSupply, readSupplied, refuseUnused } from './supplied.ts';

/** The flags of `impact --repo`. */
export interface ChangeQuestion extends WholeReadOptions, LiveOptions {
  readonly base?: string;
  readonly manifests?: readonly string[];
  readonly repoUrl?: readonly string[];
  readonly chartRepo?: readonly string[];
  readonly offline?: boolean;
  readonly accept?: readonly string[];
}

function reachOf({ applications, applicationSets }: RenderedChange): string {
  const reached = [
    ...(applications.length > 0 ? [counted(applications.length, 'Application')] : []),
    ...(applicationSets.length > 0 ? [counted(applicationSets.length, 'ApplicationSet')] : []),
  ];
  return reached.length > 0 ? `It reaches ${listed(reached)}.` : "It changes no Application's manifests.";
}

export async function assessChange(
  folder: string,
  question: ChangeQuestion,
  clusters: Clusters,
  report: ReportProgress,
): Promise<ImpactReport> {
  const supplies = (question.manifests ?? []).map(parseSupply);
  const live = await readLive(clusters, question);
  const { notes, ...supplied } = await readSupplied(supplies, live);
  report('Looking for what the change reaches');
  const change = await renderChange(folder, live, {
    ...supplied,
    base: question.base,
    repositoryUrls: question.repoUrl,
    chartRepositories: question.chartRepo,
    offline: question.offline,
    onProgress: ({ done, total, name }) => report(`Rendered ${done} of ${total}: ${name}`),
  });
  refuseUnused(supplies, live, change);
  const hints = { homeNamespace: question.namespace, hubNamespace: live.argoCdNamespace, needsProof: true };
  const read = await readWholeClusters(clusters, question, hints);
  const answer = reportOn(judgeChange(read, live, change), `Merging into ${change.base}`, question.accept);
  const unrendered = answer.rows.filter(({ object, remedy }) => object.name === ANY_OBJECT && remedy).length;
  const failures = unrendered > 0 ? [`${unrendered} of them could not be rendered.`] : [];
  return {
    ...answer,
    summary: [answer.summary, reachOf(change), ...failures].join(' '),
    notes: [...notes, ...change.notes, ...read.notes, ...answer.notes],
  };
}
