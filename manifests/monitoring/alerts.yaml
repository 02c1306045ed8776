# Prometheus rules. Every replica reports the same children, and each shard has its own Lease, so no rule sums over
# replicas or lets one shard stand for another. `cluster` and `namespace` are kept where Prometheus adds them.
groups:
  - name: kinship
    rules:
      # Standbys count too: the children are most at risk while nobody leads.
      - alert: KinshipExposedChildrenUnprotected
        expr: max by (cluster, namespace, policy) (kinship_exposed_unprotected_children{mode="Enforce"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Argo CD could prune or delete objects that an operator created.
          description: Policy {{ $labels.policy }} has at least {{ $value }} exposed children without protection.
          runbook: docs/monitoring.md#kinshipexposedchildrenunprotected

      # The gauge above is 0 for children that cannot be listed.
      - alert: KinshipChildrenUnseen
        expr: max by (cluster, namespace, policy) (kinship_children_unseen{mode="Enforce"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Kinship cannot see some children, so it neither protects nor counts them.
          description: Policy {{ $labels.policy }} is invalid, or cannot list a kind of its children. Its status says which.
          runbook: docs/monitoring.md#kinshipchildrenunseen

      # The second half catches a counter that was already above 0 when it was first scraped.
      - alert: KinshipUnsafeWriteRefused
        expr: |-
          group by (cluster, namespace, policy) (
            increase(kinship_unsafe_writes_refused_total[15m]) > 0
            or (kinship_unsafe_writes_refused_total > 0 unless kinship_unsafe_writes_refused_total offset 15m)
          )
        labels:
          severity: warning
        annotations:
          summary: Kinship stopped one of its own writes, which would have made an object less safe.
          description: A write for policy {{ $labels.policy }} was refused. This is a bug in Kinship; its log names the object.
          runbook: docs/monitoring.md#kinshipunsafewriterefused

      - alert: KinshipLinksWithdrawn
        expr: |-
          group by (cluster, namespace, policy) (
            increase(kinship_links_withdrawn_total[15m]) > 0
            or (kinship_links_withdrawn_total > 0 unless kinship_links_withdrawn_total offset 15m)
          )
        labels:
          severity: warning
        annotations:
          summary: An edit of a LinkagePolicy ended most of a rule's links.
          description: Policy {{ $labels.policy }} lost most of a rule's links. Its LinksWithdrawn Event names the rule.
          runbook: docs/monitoring.md#kinshiplinkswithdrawn

      # Only a leader learns the result of a write, so these two rules ignore standbys.
      - alert: KinshipLinksContested
        expr: |-
          sum by (cluster, namespace, policy) (
            kinship_children{reason="Contested"} and on (cluster, job, instance) kinship_leader == 1
          ) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An operator keeps undoing links, and Kinship has stopped writing them.
          description: Policy {{ $labels.policy }} has {{ $value }} contested children.
          runbook: docs/monitoring.md#kinshiplinkscontested

      - alert: KinshipPolicyNotReady
        expr: |-
          min by (cluster, namespace, policy) (
            kinship_policy_ready and on (cluster, job, instance) kinship_leader == 1
          ) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A LinkagePolicy cannot do its work.
          description: Policy {{ $labels.policy }} is not Ready. `kubectl get linkagepolicies -o wide` says why.
          runbook: docs/monitoring.md#kinshippolicynotready

      - alert: KinshipNoLeader
        expr: max by (cluster, namespace, lease) (kinship_leader) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Kinship runs, but no replica may write.
          description: No replica holds Lease {{ $labels.lease }}, so new children are neither linked nor protected.
          runbook: docs/monitoring.md#kinshipnoleader

      # Prometheus cannot know which clusters and shards should report, so this misses one that has been gone for six
      # hours. The chart asks for each Lease by name, and for each of its `prometheusRule.clusters`.
      - alert: KinshipAbsent
        expr: |-
          (
            group by (cluster, namespace, lease) (last_over_time(kinship_leader[6h]))
            unless group by (cluster, namespace, lease) (kinship_leader)
          )
          or on () absent(kinship_leader)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Kinship is down, or is not scraped.
          description: Prometheus sees no replica{{ with $labels.lease }} for Lease {{ . }}{{ end }}{{ with $labels.cluster }} in cluster {{ . }}{{ end }}.
          runbook: docs/monitoring.md#kinshipabsent

      - alert: KinshipWatchStalled
        expr: min by (cluster, namespace, instance, kind) (kinship_watch_in_step) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Kinship no longer sees changes to a kind.
          description: The watch of {{ $labels.kind }} on {{ $labels.instance }} is out of step with the cluster.
          runbook: docs/monitoring.md#kinshipwatchstalled

      - alert: KinshipGuardStale
        expr: max by (cluster, namespace, lease) (kinship_guard_records_current) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The deletion guard's records are stale.
          description: No replica for Lease {{ $labels.lease }} keeps the records current, so new data may be unguarded.
          runbook: docs/monitoring.md#kinshipguardstale

      # For the chart's doctor CronJob, from kube-state-metrics. It holds from the start of a run until a run succeeds.
      - alert: KinshipDoctorFailing
        expr: |-
          max by (cluster, namespace, cronjob) (kube_cronjob_status_last_schedule_time{cronjob=~".*kinship.*-doctor"})
          unless (
            max by (cluster, namespace, cronjob) (kube_cronjob_status_last_successful_time)
            >= max by (cluster, namespace, cronjob) (kube_cronjob_status_last_schedule_time)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: kinship doctor found objects that Argo CD could prune or delete, or could not finish.
          description: The last run of CronJob {{ $labels.cronjob }} did not succeed. Its log lists the objects.
          runbook: docs/monitoring.md#kinshipdoctorfailing
