# How `kinship doctor` tells which operator made an object, and what it then advises.
# An object is an operator's if it, or its parent, is in one of the API groups, or if it has one of the keys.
# `policy` is a file in policies/. `setting` is what the operator itself offers, beside that policy or in its place.
# The chart installs the policy if the cluster serves one of the groups. `serves` gives other groups for that, or
# categories that must all have a kind.
# `ignoring` is the setting that switches a rule of the policy on, and `inheriting` names those that copy a parent's keys.

- name: Actions Runner Controller
  policy: actions-runner-controller
  recognize:
    groups: [actions.github.com]
    labelKeys: [actions.github.com/scale-set-name]
  setting: Put Argo CD's tracking label in the controller chart's `flags.excludeLabelPropagationPrefixes`.

- name: ArangoDB
  policy: arangodb
  recognize:
    groups: [database.arangodb.com]
    labelKeys: [arango_deployment]
  setting: Turn on the operator's `restart-policy-always` feature.

- name: cert-manager
  policy: cert-manager
  recognize:
    groups: [cert-manager.io]
    annotationKeys: [cert-manager.io/certificate-name]
  setting: Start cert-manager with `--enable-certificate-owner-ref`, which also deletes a Secret with its Certificate.

- name: ClickHouse
  policy: clickhouse
  recognize:
    groups: [clickhouse.altinity.com, clickhouse-keeper.altinity.com]
    labelKeys: [clickhouse.altinity.com/chi, clickhouse-keeper.altinity.com/chk]
  setting: Put Argo CD's tracking keys in `label.exclude` and `annotation.exclude` of the operator's configuration.

- name: Crossplane
  policy: crossplane
  recognize:
    labelKeys: [crossplane.io/claim-name, crossplane.io/composite]
  serves:
    groups: [apiextensions.crossplane.io]
    categories: [claim, composite]

- name: Crossplane provider-helm
  policy: provider-helm
  recognize:
    groups: [helm.crossplane.io, helm.m.crossplane.io]

- name: Crossplane provider-kubernetes
  policy: provider-kubernetes
  recognize:
    groups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]

- name: Elastic Cloud on Kubernetes
  policy: eck
  recognize:
    groups:
      - elasticsearch.k8s.elastic.co
      - kibana.k8s.elastic.co
      - apm.k8s.elastic.co
      - enterprisesearch.k8s.elastic.co
      - agent.k8s.elastic.co
      - logstash.k8s.elastic.co
      - maps.k8s.elastic.co
    labelKeys: [eck.k8s.elastic.co/owner-name]

- name: Envoy Gateway
  recognize:
    labelKeys: [gateway.envoyproxy.io/owning-gateway-name, gateway.envoyproxy.io/owning-gatewayclass]
  setting: Set `provider.kubernetes.deploy.type` to `GatewayNamespace`, so that each Gateway owns its proxy.

- name: External Secrets
  policy: external-secrets
  recognize:
    groups: [external-secrets.io]
    labelKeys: [reconcile.external-secrets.io/managed]
  setting: Give the ExternalSecret a `spec.target.template`, which stops the copying of its labels and annotations.

- name: Flink
  policy: flink
  recognize:
    groups: [flink.apache.org]

- name: Flux helm-controller
  policy: flux-helm
  recognize:
    groups: [helm.toolkit.fluxcd.io]
    labelKeys: [helm.toolkit.fluxcd.io/name]

- name: Istio
  policy: istio
  recognize:
    groups: [install.istio.io]

- name: Koperator
  policy: koperator
  recognize:
    groups: [kafka.banzaicloud.io]
    labelKeys: [kafka_cr]

- name: kro
  policy: kro
  recognize:
    groups: [kro.run]
    labelKeys: [kro.run/instance-id]

- name: KubeBlocks
  policy: kubeblocks
  recognize:
    groups: [apps.kubeblocks.io, workloads.kubeblocks.io, dataprotection.kubeblocks.io]
    labelKeys: [apps.kubeblocks.io/component-name]

- name: kubernetes-replicator
  policy: replicator
  recognize:
    annotationKeys: [replicator.v1.mittwald.de/replicated-from-version]
  setting: Annotate the source with `replicator.v1.mittwald.de/strip-labels`, so that its copies get no tracking label.

- name: KubeVirt
  policy: kubevirt
  recognize:
    groups: [kubevirt.io]
    labelKeys: [kubevirt.io/created-by]

- name: Kyverno
  policy: kyverno
  recognize:
    groups: [kyverno.io]
    labelKeys: [generate.kyverno.io/policy-name]
  setting: Set `useServerSideApply` in a Kyverno policy that synchronizes, or it undoes every link.

- name: NiFiKop
  policy: nifikop
  recognize:
    groups: [nifi.konpyutaika.com]
    labelKeys: [nifi_cr]

- name: Operator Lifecycle Manager
  policy: olm
  recognize:
    groups: [operators.coreos.com]

- name: Percona
  policy: percona
  recognize:
    groups: [pxc.percona.com, psmdb.percona.com, ps.percona.com, pgv2.percona.com]
  setting: For a PerconaServerMySQL, put Argo CD's sync and compare options in `spec.metadata.annotations`.

- name: Reflector
  policy: reflector
  recognize:
    annotationKeys: [reflector.v1.k8s.emberstack.com/reflects]

- name: Spark
  policy: spark
  recognize:
    groups: [sparkoperator.k8s.io]
    labelKeys: [sparkoperator.k8s.io/app-name]

# Nothing marks a StatefulSet's PVC, so only a match of the policy recognizes one.
- name: StatefulSet volumes
  policy: statefulset-volumes
  recognize: {}

- name: Strimzi
  policy: strimzi
  recognize:
    groups: [kafka.strimzi.io]
    labelKeys: [strimzi.io/cluster]
  setting: Put Argo CD's sync and compare options in `template.persistentVolumeClaim.metadata.annotations`.

- name: Tailscale
  recognize:
    labelKeys: [tailscale.com/parent-resource]
  setting: Add labels and annotations through a ProxyClass's `spec.statefulSet`, as the operator replaces any others.

- name: Tekton
  policy: tekton
  recognize:
    groups: [tekton.dev]
    labelKeys: [tekton.dev/pipeline, tekton.dev/task]

- name: Velero
  policy: velero
  recognize:
    groups: [velero.io]
    labelKeys: [velero.io/schedule-name]
  setting: Set the Schedule's `useOwnerReferencesInBackup`, which also deletes its Backup objects with it.

- name: VictoriaMetrics
  policy: victoriametrics
  recognize:
    groups: [operator.victoriametrics.com]
  setting: Start the operator with `VM_ENABLEDPROMETHEUSCONVERTEROWNERREFERENCES=true`, so that sources own what it converts.

- name: Zalando postgres-operator
  policy: zalando-postgres
  recognize:
    groups: [acid.zalan.do]
    labelKeys: [spilo-role]
  setting: From 1.13, `enable_owner_references` shows the children too, but then deletes them with their postgresql, whatever its delete protection.
  ignoring:
    rule: top-level-where-ignored
    setting: ignored_annotations
    # A list in an OperatorConfiguration, and text with commas in a ConfigMap.
    fields: [configuration.kubernetes.ignored_annotations, data.ignored_annotations]
    keys:
      - argocd.argoproj.io/tracking-id
      - argocd.argoproj.io/installation-id
      - argocd.argoproj.io/sync-options
      - argocd.argoproj.io/compare-options
      - argocd.argoproj.io/hook
      - kinship.dev/link
    afterwards: Restart the operator at once, because it reads that only when it starts, and until then replaces a linked StatefulSet.
  inheriting:
    labels: inherited_labels
    annotations: inherited_annotations
