/** What Argo CD tells a renderer about the Application and its cluster. */
import { own, type Dictionary } from '../../model/object.ts';
import type { Programs } from '../programs.ts';
import { Unrenderable } from '../unrenderable.ts';
import type { Charts } from './charts.ts';

export interface Capabilities {
  /** The API server's `gitVersion`. */
  readonly kubeVersion: string;
  /** Every served `group/version` and `group/version/Kind`. The core group gives `v1` and `v1/Pod`. */
  readonly apiVersions: readonly string[];
}

export interface BuildEnvironment extends Capabilities {
  readonly programs: Programs;
  readonly charts: Charts;
  /** The data of argocd-cm. */
  readonly settings: Dictionary;
  readonly name: string;
  /** The destination's namespace. */
  readonly namespace: string;
  /** `ARGOCD_APP_NAME` and the others. */
  readonly variables: Dictionary;
}

/** Replaces `$NAME` and `${NAME}` as Go does. An unknown name gives nothing, and `$$` gives `$`. */
export function substituted(text: string, { variables }: BuildEnvironment): string {
  return text.replace(/\$(?:\{([^}]*)\}|([-*#$@!?\d]|\w+)|\{)/g, (_match, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    return name === '$' ? '$' : (own(variables, name) ?? '');
  });
}

/** A source's own version and APIs replace the cluster's. Argo CD drops a vendor's suffix from the version. */
export function capabilitiesFor(source: Capabilities, cluster: Capabilities): Capabilities {
  const kubeVersion = /^\s*v?(\d+(?:\.\d+)+)/.exec(source.kubeVersion || cluster.kubeVersion)?.[1];
  if (!kubeVersion) throw new Unrenderable('The version of Kubernetes to render for is missing or not valid.');
  return { kubeVersion, apiVersions: source.apiVersions.length > 0 ? source.apiVersions : cluster.apiVersions };
}
