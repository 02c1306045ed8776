# Generated from data/operators.yaml by `npm run generate`.
actions-runner-controller:
  groups:
    - actions.github.com
  categories: []
arangodb:
  groups:
    - database.arangodb.com
  categories: []
cert-manager:
  groups:
    - cert-manager.io
  categories: []
clickhouse:
  groups:
    - clickhouse.altinity.com
    - clickhouse-keeper.altinity.com
  categories: []
crossplane:
  groups:
    - apiextensions.crossplane.io
  categories:
    - claim
    - composite
provider-helm:
  groups:
    - helm.crossplane.io
    - helm.m.crossplane.io
  categories: []
provider-kubernetes:
  groups:
    - kubernetes.crossplane.io
    - kubernetes.m.crossplane.io
  categories: []
eck:
  groups:
    - elasticsearch.k8s.elastic.co
    - kibana.k8s.elastic.co
    - apm.k8s.elastic.co
    - enterprisesearch.k8s.elastic.co
    - agent.k8s.elastic.co
    - logstash.k8s.elastic.co
    - maps.k8s.elastic.co
  categories: []
external-secrets:
  groups:
    - external-secrets.io
  categories: []
flink:
  groups:
    - flink.apache.org
  categories: []
flux-helm:
  groups:
    - helm.toolkit.fluxcd.io
  categories: []
istio:
  groups:
    - install.istio.io
  categories: []
koperator:
  groups:
    - kafka.banzaicloud.io
  categories: []
kro:
  groups:
    - kro.run
  categories: []
kubeblocks:
  groups:
    - apps.kubeblocks.io
    - workloads.kubeblocks.io
    - dataprotection.kubeblocks.io
  categories: []
replicator:
  groups: []
  categories: []
kubevirt:
  groups:
    - kubevirt.io
  categories: []
kyverno:
  groups:
    - kyverno.io
  categories: []
nifikop:
  groups:
    - nifi.konpyutaika.com
  categories: []
olm:
  groups:
    - operators.coreos.com
  categories: []
percona:
  groups:
    - pxc.percona.com
    - psmdb.percona.com
    - ps.percona.com
    - pgv2.percona.com
  categories: []
reflector:
  groups: []
  categories: []
spark:
  groups:
    - sparkoperator.k8s.io
  categories: []
statefulset-volumes:
  groups: []
  categories: []
strimzi:
  groups:
    - kafka.strimzi.io
  categories: []
tekton:
  groups:
    - tekton.dev
  categories: []
velero:
  groups:
    - velero.io
  categories: []
victoriametrics:
  groups:
    - operator.victoriametrics.com
  categories: []
zalando-postgres:
  groups:
    - acid.zalan.do
  categories: []
