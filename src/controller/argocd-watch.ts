/** Follows the Argo CDs that run in this cluster: the labels that they track by, and the manifests that they have. */
import { isDeepStrictEqual } from 'node:util';
import { Subject, Subscription } from 'rxjs';
import { APPLICATION, readApplication } from '../argocd/application.ts';
import type { ArgoCd } from '../argocd/argocd.ts';
import { isSafe } from '../argocd/exposure.ts';
import { ManifestIndex } from '../argocd/manifests.ts';
import { settingsIn } from '../argocd/settings.ts';
import { labelsToFollow, unionOf } from '../argocd/tracking-labels.ts';
import { CONFIG_MAP, versionOfController } from '../read/read-argocd.ts';
import type { Client, Collection } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { reflect, type InformerOptions, type Mirror } from '../kube/informer.ts';
import type { Decision } from '../link/decide.ts';
import type { ObjectKey } from '../model/cached-object.ts';
import type { Catalog } from '../model/catalog.ts';
import { messageOf } from '../model/errors.ts';
import { DEFAULT_INSTANCE_LABELS, SETTINGS_NAME } from '../model/keys.ts';
import { defineKind, type Kind } from '../model/kind.ts';
import type { Dictionary, KubeObject } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import type { Logger } from '../telemetry/logger.ts';

const STATEFUL_SET = defineKind({
  group: 'apps',
  version: 'v1',
  kind: 'StatefulSet',
  plural: 'statefulsets',
  namespaced: true,
});

/** The field selectors let RBAC grant these objects by name. */
const WATCHES = {
  applications: {
    collection: { kind: APPLICATION },
    ifUnread: "cannot read Argo CD's Applications, so a manifest for a linked child waits for the next sync",
  },
  settings: {
    collection: { kind: CONFIG_MAP, fieldSelector: `metadata.name=${SETTINGS_NAME}` },
    ifUnread: "cannot read Argo CD's settings; grant that, or give --instance-labels",
  },
  version: {
    collection: { kind: STATEFUL_SET, fieldSelector: 'metadata.name=argocd-application-controller' },
    ifUnread: "cannot read Argo CD's version, so its label counts unless argocd-cm names a tracking method",
  },
} satisfies Record<string, { collection: Collection; ifUnread: string }>;

type WatchName = keyof typeof WATCHES;
type WatchState = 'starting' | 'synced' | 'forbidden' | 'failed';

export interface ArgoCdWatchOptions {
  /** Replaces what the settings say. */
  readonly instanceLabels?: readonly string[];
  /** How long a label still counts after the settings have dropped it. */
  readonly steadyPeriodMs: number;
}

/** Keeps one value for each namespace. An object that is deleted keeps its value, since it may be back in a moment. */
function remembering<T>(values: Map<string, T>, read: (object: KubeObject) => T, changed: () => void): Mirror<never> {
  return {
    items: () => [],
    find: () => undefined,
    remove: () => undefined,
    put(object) {
      values.set(object.metadata.namespace ?? '', read(object));
      changed();
    },
  };
}

export class ArgoCdWatch {
  readonly manifests = new ManifestIndex();
  /** Emits the objects for which a manifest may have come or gone. */
  readonly manifestChanges = new Subject<readonly ObjectKey[]>();
  /** Emits when `answered`, `instanceLabels` or the result of `whyProtectionStays` may have changed. */
  readonly changes = new Subject<void>();
  readonly states = new Map<WatchName, WatchState>();
  instanceLabels: readonly string[];

  private readonly settings = new Map<string, Dictionary>();
  private readonly versions = new Map<string, ArgoCd['version']>();
  private configured: readonly string[] = [];
  /** Argo CD takes time to act on new settings, and they may be undone. So a dropped label counts until its timer ends. */
  private readonly dropped = new Map<string, NodeJS.Timeout>();
  /** Why Argo CD may track by a label that is not among `instanceLabels`. */
  private doubt: string | undefined;
  private watches: Subscription | undefined;

  constructor(
    private readonly client: Client,
    private readonly options: ArgoCdWatchOptions,
    private readonly optionsFor: (kind: Kind) => InformerOptions,
    private readonly log: Logger,
  ) {
    this.instanceLabels = options.instanceLabels ?? unionOf(DEFAULT_INSTANCE_LABELS);
  }

  /** Whether each watch has listed or failed. */
  get answered(): boolean {
    return ![...this.states.values()].includes('starting');
  }

  /** The settings, if exactly one Argo CD runs here. Otherwise it may track by annotation or by any of the labels. */
  get known(): ArgoCd {
    const [only, other] = this.settings;
    const settings = only && !other && !this.doubt ? settingsIn(only[1], this.versions.get(only[0])) : undefined;
    return settings ?? { labelKeys: this.instanceLabels };
  }

  /** Watches while the cluster serves Applications. Without them, no Argo CD runs here. */
  align(catalog: Catalog): void {
    const isServed = catalog.find(APPLICATION.id) !== undefined;
    if (isServed && !this.watches) this.start();
    if (isServed || !this.watches || catalog.doubtful.has(APPLICATION.group)) return;
    this.stop();
    for (const key of [...this.manifests.keys()]) this.manifestChanges.next(this.manifests.remove(key));
    this.settings.clear();
    this.review();
  }

  stop(): void {
    this.watches?.unsubscribe();
    this.watches = undefined;
    this.states.clear();
  }

  /** Whether `whyProtectionStays` can give a cause for any child. */
  get isInDoubt(): boolean {
    return this.doubt !== undefined;
  }

  /**
   * An earlier run may have protected the child for a label that it read in argocd-cm. So while the settings are not
   * known, any label that may name an Application is reason enough to hold back a write that takes protection away.
   */
  whyProtectionStays({ child, desired, patch }: Decision): Unknown | undefined {
    if (!this.doubt || !patch || child.gitOrigin === 'Yes') return undefined;
    const mayBeApplication = (name: string): boolean =>
      this.states.get('applications') !== 'synced' || this.manifests.has(name);
    const labels = Object.entries(child.labels).flatMap(([key, value]) => (mayBeApplication(value) ? key : []));
    if (labels.length === 0 || !isSafe(child, labels) || isSafe(child, labels, desired)) return undefined;
    const message = `children keep their protection, because ${this.doubt}. Mend that, or give --instance-labels`;
    return { reason: 'Forbidden', message };
  }

  private start(): void {
    const { manifests } = this;
    const keyOf = ({ metadata }: KubeObject): string => `${metadata.namespace}/${metadata.name}`;
    const changed = (objects: readonly ObjectKey[]): void => {
      if (objects.length > 0) this.manifestChanges.next(objects);
      this.review();
    };
    this.watches = new Subscription();
    this.watch('applications', {
      items: () => manifests.keys(),
      find: keyOf,
      put: (object) => changed(manifests.put(readApplication(object))),
      remove: (key) => changed(manifests.remove(key)),
    });
    if (this.options.instanceLabels) return;
    const dataOf = ({ data = {} }: KubeObject): Dictionary => data as Dictionary;
    const review = (): void => this.review();
    this.watch('settings', remembering(this.settings, dataOf, review));
    this.watch('version', remembering(this.versions, versionOfController, review));
  }

  private watch<T>(name: WatchName, mirror: Mirror<T>): void {
    const { collection, ifUnread } = WATCHES[name];
    this.states.set(name, 'starting');
    const events = reflect(this.client, collection, this.optionsFor(collection.kind), mirror);
    this.watches?.add(
      events.subscribe((event) => {
        if (event.type === 'listing') return;
        const failure = event.type === 'failed' && (hasCode(event.error, 403) ? 'forbidden' : 'failed');
        const state = failure || 'synced';
        if (state === this.states.get(name)) return;
        if (event.type === 'failed') this.log.warn(ifUnread, { error: messageOf(event.error) });
        const wasAnswered = this.answered;
        this.states.set(name, state);
        this.review(wasAnswered !== this.answered);
      }),
    );
  }

  private review(hasNews = false): void {
    if (!this.answered) return;
    const [labels, doubt] = [this.instanceLabels, this.doubt];
    if (!this.options.instanceLabels) this.followSettings();
    const hasNewLabels = !isDeepStrictEqual(labels, this.instanceLabels);
    if (hasNewLabels) this.log.info("following Argo CD's tracking labels", { instanceLabels: this.instanceLabels });
    if (this.doubt && this.doubt !== doubt) this.log.warn(`no child loses its protection while ${this.doubt}`);
    if (hasNews || hasNewLabels || this.doubt !== doubt) this.changes.next();
  }

  private followSettings(): void {
    const settings = new Map(
      [...this.settings].map(([namespace, data]) => [namespace, settingsIn(data, this.versions.get(namespace))]),
    );
    const { configured, all, unread } = labelsToFollow(settings, this.manifests.controllerNamespaces);
    for (const label of this.configured.filter((one) => !configured.includes(one))) this.keepForAWhile(label);
    this.configured = configured;
    // A watch that failed will catch up. One that is forbidden may miss a change for good.
    const usual = this.states.get('settings') === 'forbidden' ? DEFAULT_INSTANCE_LABELS : [];
    this.instanceLabels = unionOf(all, usual, [...this.dropped.keys()]);
    const isBlind = settings.size === 0 && [...this.states.values()].some((state) => state !== 'synced');
    if (unread.length > 0) this.doubt = `ConfigMap ${unread[0]}/${SETTINGS_NAME} is missing or cannot be read`;
    else this.doubt = isBlind ? `no ConfigMap ${SETTINGS_NAME} could be read` : undefined;
  }

  private keepForAWhile(label: string): void {
    clearTimeout(this.dropped.get(label));
    const forget = (): void => {
      this.dropped.delete(label);
      this.review();
    };
    this.dropped.set(label, setTimeout(forget, this.options.steadyPeriodMs).unref());
  }
}
