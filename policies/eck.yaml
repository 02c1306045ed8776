# Symptom: the Secrets that users copy, such as the elastic user's password and the public certificates, have no owner, so
#   Argo CD does not show them. With metadata propagation on, it prunes them, or deletes them with the Application.
# Policy: guards them and shows them at the top level. The operator would remove an ownerReference.
#   The Secrets of a StackConfigPolicy are not covered.
# Read: Elastic Cloud on Kubernetes 3.5.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: eck
spec:
  parent:
    kinds:
      - Elasticsearch.elasticsearch.k8s.elastic.co
      - Kibana.kibana.k8s.elastic.co
      - ApmServer.apm.k8s.elastic.co
      - EnterpriseSearch.enterprisesearch.k8s.elastic.co
      - Agent.agent.k8s.elastic.co
      - Logstash.logstash.k8s.elastic.co
      - ElasticMapsServer.maps.k8s.elastic.co
  rules:
    - name: secrets
      children:
        kinds: [Secret]
        selector:
          matchExpressions:
            - key: eck.k8s.elastic.co/owner-kind
              operator: In
              values: [Elasticsearch, Kibana, ApmServer, EnterpriseSearch, Agent, Logstash, ElasticMapsServer]
      match:
        - label:
            key: eck.k8s.elastic.co/owner-name
            namespaceKey: eck.k8s.elastic.co/owner-namespace
            kindKey: eck.k8s.elastic.co/owner-kind
      link: Tracking
      recreated: Expected
