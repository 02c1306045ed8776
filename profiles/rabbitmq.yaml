# A RabbitmqCluster owns its claims, so the garbage collector deletes them.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rabbitmq
spec:
  describes: { operator: RabbitMQ cluster-operator, release: v2.22.3, checked: Read }
  parent:
    kinds: [RabbitmqCluster.rabbitmq.com]
  rules: []
