/** What goes into the rendering of a change, and what comes out. All of it is plain data. */
import type { Dictionary, KubeObject } from '../model/object.ts';
import type { Manifest } from './manifests.ts';
import type { ClusterSecret } from './sets/generators.ts';
import type { Capabilities } from './sources/build-environment.ts';
import type { UnknownRendering } from './unrenderable.ts';

export const SET_POLICIES = ['sync', 'create-only', 'create-update', 'create-delete'] as const;
export type SetPolicy = (typeof SET_POLICIES)[number];

export interface Live extends Capabilities {
  readonly argoCdNamespace: string;
  /** For the Applications that deploy to Argo CD's own cluster, if the others deploy to another. */
  readonly atHub?: Capabilities;
  /** Whole, with their status and annotations. */
  readonly applications: readonly KubeObject[];
  readonly applicationSets: readonly KubeObject[];
  /** Undefined if they may not be read. A set with a cluster generator is then unknown if the change reaches it. */
  readonly clusters: readonly ClusterSecret[] | undefined;
  /** The data of argocd-cm. */
  readonly settings: Dictionary;
  /** The flags of the ApplicationSet controller, where they are set. */
  readonly applicationSetController?: {
    readonly policy?: SetPolicy;
    readonly enablePolicyOverride?: boolean;
    /** It may have flags that could not be read. */
    readonly isUnread?: boolean;
  };
  /** The controller's `--enable-new-git-file-globbing`. */
  readonly newGitFileGlobbing?: boolean;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  /** The Application or ApplicationSet that has just been queued or finished. */
  readonly name: string;
}

export interface Parent {
  readonly kind: 'Application' | 'ApplicationSet';
  readonly key: string;
}

/** The change reaches neither its sources nor its files, so it gives what it gives today. */
interface Unchanged {
  readonly outcome: 'Unchanged';
}

/** The manifests are as the renderer gives them: with hooks, without tracking, and not yet in a default namespace. */
export type Rendering =
  { readonly outcome: 'Rendered'; readonly manifests: readonly Manifest[] } | Unchanged | UnknownRendering;

export type Generation =
  | {
      readonly outcome: 'Generated';
      readonly applications: readonly Manifest[];
      /** The keys of the live Applications that it owns and no longer generates. */
      readonly dropped: readonly string[];
    }
  | Unchanged
  | UnknownRendering;

interface Change {
  /** `namespace/name`. */
  readonly key: string;
  /** Undefined if the change creates it. */
  readonly live?: KubeObject;
  /** The object with its new spec. */
  readonly object: KubeObject;
  /** Who gives it that spec, if the change reaches that one too. */
  readonly parent?: Parent;
  /** Who no longer has it among its manifests or generated Applications. Whether it is then deleted is not judged. */
  readonly droppedBy?: Parent;
}

export interface ApplicationChange extends Change {
  /** What it renders if it stays. A Secret's values are left out. */
  readonly rendering: Rendering;
  /** The change drops it and removes its folder, so that it cannot sync if it stays. */
  readonly isAbandoned: boolean;
  /** Its new spec renders in another way than the live one. */
  readonly changesSources: boolean;
  /** What the live spec renders from the new files until then, if they reach it and it can render them. */
  readonly interim?: readonly Manifest[];
}

export interface SetChange extends Change {
  /** Only `sync` and `create-delete` delete the Applications that are no longer generated. */
  readonly policy: SetPolicy;
  readonly generation: Generation;
  /** What the live spec makes of the new files until the set gets its new one, if they reach it. */
  readonly interim?: { readonly dropped: readonly string[]; readonly policy: SetPolicy };
}

export interface RenderedChange {
  readonly base: string;
  /** Undefined if the clone cannot tell. */
  readonly changedFiles: readonly string[] | undefined;
  /** Only those that the change reaches. */
  readonly applications: readonly ApplicationChange[];
  readonly applicationSets: readonly SetChange[];
  /** The keys of the live Applications that get the commit, whether or not it changes their manifests. */
  readonly followers: readonly string[];
  /** Sentences on what was assumed, which the user should see. */
  readonly notes: readonly string[];
}
