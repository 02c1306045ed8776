# Generated from the schemas in src/policy/ by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: linkagepolicies.kinship.dev
spec:
  group: kinship.dev
  scope: Cluster
  names:
    kind: LinkagePolicy
    listKind: LinkagePolicyList
    plural: linkagepolicies
    singular: linkagepolicy
    shortNames:
      - lp
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Mode
          type: string
          jsonPath: .spec.mode
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Linked
          type: integer
          jsonPath: .status.counts.Linked
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: Links the objects that an operator creates to their parent, so that Argo CD shows and keeps them.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                mode:
                  default: Enforce
                  description: Audit reports what would change, and writes to no child.
                  type: string
                  enum:
                    - Enforce
                    - Audit
                parent:
                  type: object
                  properties:
                    kinds:
                      description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 317
                        pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                    categories:
                      description: Every kind in these API categories.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    selector:
                      description: A selector on the object's labels.
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        matchExpressions:
                          maxItems: 32
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                              values:
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            required:
                              - key
                              - operator
                            description: A requirement on one label.
                            x-kubernetes-validations:
                              - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values; Exists and DoesNotExist take none
                    namespaceSelector:
                      description: A selector on the labels of the object's namespace.
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        matchExpressions:
                          maxItems: 32
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                              values:
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            required:
                              - key
                              - operator
                            description: A requirement on one label.
                            x-kubernetes-validations:
                              - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values; Exists and DoesNotExist take none
                    where:
                      description: A CEL condition on `object`.
                      type: string
                      minLength: 1
                      maxLength: 4096
                  description: The objects that children are linked to.
                  x-kubernetes-validations:
                    - rule: has(self.kinds) || has(self.categories)
                      message: needs kinds or categories
                ancestorKinds:
                  description: Kinds that own parents, or are owners between a child and its parent. `generate rbac` grants reading them.
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    maxLength: 317
                    pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                rules:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: The name of the rule, which is unique in the policy.
                      children:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The objects that this rule may link.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                      requires:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The rule is on only while at least one such object exists.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                      unless:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The rule is off while any such object exists.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                      match:
                        description: The first matcher that names a parent decides.
                        maxItems: 16
                        type: array
                        items:
                          type: object
                          properties:
                            label:
                              description: The parent is named by the child's labels.
                              type: object
                              properties:
                                key:
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  description: The key whose value is the parent's name.
                                namespaceKey:
                                  description: "The key of the parent's namespace. Default: the child's namespace."
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                kindKey:
                                  description: The key whose value is the parent's kind.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              required:
                                - key
                            annotation:
                              description: The parent is named by the child's annotations.
                              type: object
                              properties:
                                key:
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  description: The key whose value is the parent's name.
                                namespaceKey:
                                  description: "The key of the parent's namespace. Default: the child's namespace."
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                kindKey:
                                  description: The key whose value is the parent's kind.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              required:
                                - key
                            name:
                              description: The existing parent for which a template gives the child's name.
                              type: object
                              properties:
                                templates:
                                  minItems: 1
                                  maxItems: 32
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  description: Child names, with {parent}, {namespace}, {n} for digits and * for anything.
                              required:
                                - templates
                            claimRef:
                              description: The parent is named by an object reference in the child.
                              type: object
                              properties:
                                path:
                                  description: "The field with the reference. Default: spec.claimRef."
                                  type: string
                                  minLength: 1
                                  maxLength: 512
                            parentField:
                              type: object
                              properties:
                                path:
                                  description: "A field of the parent: a string, a reference, or a list of either."
                                  type: string
                                  minLength: 1
                                  maxLength: 512
                                expression:
                                  description: CEL that computes the same from the parent, as `object`.
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                              description: The parent whose field names the child.
                              x-kubernetes-validations:
                                - rule: "(has(self.path) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1"
                                  message: needs exactly one of path, expression
                            event:
                              description: The parent is the involved object of an Event whose message names the child.
                              type: object
                              properties:
                                reason:
                                  description: "The Event's reason. Default: any."
                                  type: string
                                  minLength: 1
                                  maxLength: 128
                                pattern:
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                  description: An RE2 pattern for the message, with the groups `name` and optionally `namespace`.
                              required:
                                - pattern
                            trackingId:
                              description: The parent is the object named in a tracking-id that the operator copied.
                              type: object
                            owner:
                              description: The nearest of the child's owners, at any depth, that is in the parent set.
                              type: object
                            expression:
                              description: 'CEL that gives "name" or {"name": …, "namespace": …, "kind": …}; "" means no parent.'
                              type: string
                              minLength: 1
                              maxLength: 4096
                          description: One way to find the parent.
                          x-kubernetes-validations:
                            - rule: "(has(self.label) ? 1 : 0) + (has(self.annotation) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.claimRef) ? 1 : 0) + (has(self.parentField) ? 1 : 0) + (has(self.event) ? 1 : 0) + (has(self.trackingId) ? 1 : 0) + (has(self.owner) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1"
                              message: needs exactly one of label, annotation, name, claimRef, parentField, event, trackingId, owner, expression
                      link:
                        type: string
                        enum:
                          - Owner
                          - Tracking
                          - Protect
                          - None
                        description: Owner shows the child under its parent in Argo CD. Tracking shows it at the top of the parent's Application. Protect only keeps it from being pruned. None applies only the health settings.
                      onParentDelete:
                        description: "Delete lets the garbage collector delete the child. Default: Retain."
                        type: string
                        enum:
                          - Retain
                          - Delete
                      onGuardTaken:
                        description: "What to do when someone else has set an annotation that guards against pruning. Hook protects the child with a hook that Argo CD ignores and helm.sh/resource-policy: keep. Anchor adds the anchor as an owner, and with link: Protect it always does, which suits an operator that wipes annotations. Merge appends the guards to their value, and never writes an owner. Default: Hook."
                        type: string
                        enum:
                          - Hook
                          - Anchor
                          - Merge
                      crossNamespace:
                        description: "A child may point at a parent in another namespace. Default: false."
                        type: boolean
                      recreated:
                        description: "Expected means that a re-created child does not count as an undone link. Default: Unexpected."
                        type: string
                        enum:
                          - Unexpected
                          - Expected
                      unselectedParent:
                        description: "What to do with a child that Argo CD could prune, if the object that it names is not in the parent set. Default: Protect."
                        type: string
                        enum:
                          - Protect
                          - Ignore
                      health:
                        type: object
                        properties:
                          longRunning:
                            description: Judges a Pod by its readiness, whatever its restartPolicy.
                            type: boolean
                          recognizeBy:
                            description: "How Argo CD recognizes a longRunning Pod. Labels uses the rule's selector and writes nothing. Default: Annotation."
                            type: string
                            enum:
                              - Annotation
                              - Labels
                          ignore:
                            description: A top-level child does not count for the Application's health.
                            type: boolean
                          rollUp:
                            description: The parent is only as healthy as these children.
                            type: object
                            properties:
                              minChildren:
                                description: "With fewer children, the parent is Progressing. Default: 1."
                                type: integer
                                minimum: 0
                                maximum: 100000
                              healthy:
                                description: CEL on `object` that is true if the child is Healthy.
                                type: string
                                minLength: 1
                                maxLength: 4096
                              degraded:
                                description: CEL on `object` that is true if the child is Degraded.
                                type: string
                                minLength: 1
                                maxLength: 4096
                    required:
                      - name
                      - children
                      - link
                    description: Finds children, and says how to link them.
                    x-kubernetes-validations:
                      - rule: "!(has(self.onParentDelete) && self.onParentDelete == 'Delete') || self.link == 'Owner'"
                        message: "onParentDelete: Delete is for link: Owner only"
                      - rule: "!has(self.onGuardTaken) || self.onGuardTaken != 'Merge' || self.link == 'Tracking' || self.link == 'Protect'"
                        message: "onGuardTaken: Merge is for link: Tracking or Protect"
                      - rule: self.link == 'Protect' || has(self.match) && size(self.match) > 0
                        message: needs match, unless link is Protect
                      - rule: self.link != 'None' || has(self.health)
                        message: "link: None needs health"
                      - rule: "!(has(self.onParentDelete) && self.onParentDelete == 'Delete') || !has(self.match) || !self.match.exists(m, has(m.name) || has(m.parentField) || has(m.event)) || has(self.children.where) || has(self.children.selector) && (has(self.children.selector.matchLabels) && size(self.children.selector.matchLabels) > 0 || has(self.children.selector.matchExpressions) && size(self.children.selector.matchExpressions) > 0)"
                        message: Delete with a name, parentField or event matcher needs children.selector or children.where
                      - rule: "!has(self.health) || !has(self.health.recognizeBy) || self.health.recognizeBy != 'Labels' || has(self.children.selector) && (has(self.children.selector.matchLabels) && size(self.children.selector.matchLabels) > 0 || has(self.children.selector.matchExpressions) && size(self.children.selector.matchExpressions) > 0)"
                        message: "recognizeBy: Labels needs children.selector"
                      - rule: "!has(self.health) || !has(self.health.rollUp) || has(self.match) && size(self.match) > 0"
                        message: health.rollUp needs match
                  description: The first rule that is on and names a parent decides.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              required:
                - rules
              description: A set of parents, and the rules that find their children.
              x-kubernetes-validations:
                - rule: has(self.parent) || self.rules.all(r, !has(r.match) || size(r.match) == 0)
                  message: needs parent, as a rule has match
            status:
              type: object
              properties:
                counts:
                  description: The number of children for each reason.
                  type: object
                  additionalProperties:
                    type: integer
                rules:
                  description: The number of children for each rule, even if it is 0.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      children:
                        type: integer
                        description: The children that the rule matches, whatever their reason.
                      linked:
                        type: integer
                        description: The matched children whose reason is Linked.
                    required:
                      - name
                      - children
                      - linked
                keptAnchors:
                  description: Children that keep the anchor although requires or unless has switched their rule off.
                  type: object
                  properties:
                    count:
                      type: integer
                    children:
                      type: array
                      items:
                        type: string
                      description: The first 20, as Kind.group/namespace/name. kinship plan lists all.
                  required:
                    - count
                    - children
                writtenKinds:
                  description: Kinds that may carry links of this policy. They stay watched until none does.
                  type: array
                  items:
                    type: string
                contests:
                  description: Links that another writer has removed or changed.
                  type: array
                  items:
                    type: object
                    properties:
                      child:
                        type: string
                        description: Kind.group/namespace/name, or Kind.group/* once too many children of a kind are contested.
                      generation:
                        type: integer
                        description: The generation of the policy whose link was undone. A new one resets the count.
                      retry:
                        description: A hash of the annotation kinship.dev/retry-contested. A new value resets the count.
                        type: string
                      undone:
                        type: array
                        items:
                          type: string
                          format: date-time
                        description: When the link was undone. Three times in 24 hours make it Contested.
                      message:
                        type: string
                        description: What undid the link, and what to try.
                    required:
                      - child
                      - generation
                      - undone
                      - message
                gates:
                  description: Rules with requires or unless that are on, or once were.
                  type: array
                  items:
                    type: object
                    properties:
                      rule:
                        type: string
                      digest:
                        type: string
                        description: A hash of requires and unless. Changing either resets this entry.
                      holds:
                        type: boolean
                      steadySince:
                        description: When the conditions were met again. The rule turns on five minutes later.
                        type: string
                        format: date-time
                    required:
                      - rule
                      - digest
                      - holds
                observedGeneration:
                  type: integer
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                shards:
                  description: The reports of controllers that run with --namespaces. The fields above sum them up.
                  type: array
                  items:
                    type: object
                    properties:
                      counts:
                        description: The number of children for each reason.
                        type: object
                        additionalProperties:
                          type: integer
                      rules:
                        description: The number of children for each rule, even if it is 0.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            children:
                              type: integer
                              description: The children that the rule matches, whatever their reason.
                            linked:
                              type: integer
                              description: The matched children whose reason is Linked.
                          required:
                            - name
                            - children
                            - linked
                      keptAnchors:
                        description: Children that keep the anchor although requires or unless has switched their rule off.
                        type: object
                        properties:
                          count:
                            type: integer
                          children:
                            type: array
                            items:
                              type: string
                            description: The first 20, as Kind.group/namespace/name. kinship plan lists all.
                        required:
                          - count
                          - children
                      writtenKinds:
                        description: Kinds that may carry links of this policy. They stay watched until none does.
                        type: array
                        items:
                          type: string
                      contests:
                        description: Links that another writer has removed or changed.
                        type: array
                        items:
                          type: object
                          properties:
                            child:
                              type: string
                              description: Kind.group/namespace/name, or Kind.group/* once too many children of a kind are contested.
                            generation:
                              type: integer
                              description: The generation of the policy whose link was undone. A new one resets the count.
                            retry:
                              description: A hash of the annotation kinship.dev/retry-contested. A new value resets the count.
                              type: string
                            undone:
                              type: array
                              items:
                                type: string
                                format: date-time
                              description: When the link was undone. Three times in 24 hours make it Contested.
                            message:
                              type: string
                              description: What undid the link, and what to try.
                          required:
                            - child
                            - generation
                            - undone
                            - message
                      gates:
                        description: Rules with requires or unless that are on, or once were.
                        type: array
                        items:
                          type: object
                          properties:
                            rule:
                              type: string
                            digest:
                              type: string
                              description: A hash of requires and unless. Changing either resets this entry.
                            holds:
                              type: boolean
                            steadySince:
                              description: When the conditions were met again. The rule turns on five minutes later.
                              type: string
                              format: date-time
                          required:
                            - rule
                            - digest
                            - holds
                      namespaces:
                        type: array
                        items:
                          type: string
                      observedGeneration:
                        description: The generation that the reason and the message are about.
                        type: integer
                      reason:
                        type: string
                      message:
                        type: string
                    required:
                      - namespaces
                      - reason
                      - message
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deletionprofiles.kinship.dev
spec:
  group: kinship.dev
  scope: Cluster
  names:
    kind: DeletionProfile
    listKind: DeletionProfileList
    plural: deletionprofiles
    singular: deletionprofile
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Operator
          type: string
          jsonPath: .spec.describes.operator
        - name: Release
          type: string
          jsonPath: .spec.describes.release
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Says what an operator deletes when its resource is deleted or edited, so that Kinship can predict it.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                describes:
                  description: Where the knowledge comes from.
                  type: object
                  properties:
                    operator:
                      type: string
                      minLength: 1
                      maxLength: 512
                      description: The operator's name.
                    release:
                      type: string
                      minLength: 1
                      maxLength: 512
                      description: The release that the profile is true of.
                    checked:
                      type: string
                      enum:
                        - Run
                        - Read
                      description: Whether the operator was run, or only its source was read.
                  required:
                    - operator
                    - release
                    - checked
                parent:
                  type: object
                  properties:
                    kinds:
                      description: Kind, Kind.group, Kind.version.group, *.group, or *.*.domain for every group below the domain.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 317
                        pattern: ^(([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)|\*\.\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                    categories:
                      description: Every kind in these API categories.
                      minItems: 1
                      maxItems: 64
                      type: array
                      items:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    selector:
                      description: A selector on the object's labels.
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        matchExpressions:
                          maxItems: 32
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                              values:
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            required:
                              - key
                              - operator
                            description: A requirement on one label.
                            x-kubernetes-validations:
                              - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values; Exists and DoesNotExist take none
                    namespaceSelector:
                      description: A selector on the labels of the object's namespace.
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        matchExpressions:
                          maxItems: 32
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                              values:
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            required:
                              - key
                              - operator
                            description: A requirement on one label.
                            x-kubernetes-validations:
                              - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                message: In and NotIn need values; Exists and DoesNotExist take none
                    where:
                      description: A CEL condition on `object`.
                      type: string
                      minLength: 1
                      maxLength: 4096
                  description: The objects whose deletion or edit the rules describe.
                  x-kubernetes-validations:
                    - rule: has(self.kinds) || has(self.categories)
                      message: needs kinds or categories
                lookups:
                  description: Further objects that `when` reads, such as the operator's configuration.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z][A-Za-z0-9]*$
                        description: Expressions read the object as lookups.NAME.
                      from:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The objects that it may be, in any namespace.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                      reference:
                        description: CEL on `parent` and earlier `lookups` that names the object, as the matcher `expression` does.
                        type: string
                        minLength: 1
                        maxLength: 4096
                    required:
                      - name
                      - from
                rules:
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        description: The name of the rule, which is unique in the profile.
                      trigger:
                        description: "Delete is the deletion of the parent, and Edit a new manifest for it. Default: Delete."
                        type: string
                        enum:
                          - Delete
                          - Edit
                      children:
                        description: The objects that may go. Without kinds or categories, of any kind.
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                      match:
                        description: The first matcher that names a parent decides. Without any, `when` picks the children.
                        maxItems: 16
                        type: array
                        items:
                          type: object
                          properties:
                            label:
                              description: The parent is named by the child's labels.
                              type: object
                              properties:
                                key:
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  description: The key whose value is the parent's name.
                                namespaceKey:
                                  description: "The key of the parent's namespace. Default: the child's namespace."
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                kindKey:
                                  description: The key whose value is the parent's kind.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              required:
                                - key
                            annotation:
                              description: The parent is named by the child's annotations.
                              type: object
                              properties:
                                key:
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  description: The key whose value is the parent's name.
                                namespaceKey:
                                  description: "The key of the parent's namespace. Default: the child's namespace."
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                kindKey:
                                  description: The key whose value is the parent's kind.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              required:
                                - key
                            name:
                              description: The existing parent for which a template gives the child's name.
                              type: object
                              properties:
                                templates:
                                  minItems: 1
                                  maxItems: 32
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                  description: Child names, with {parent}, {namespace}, {n} for digits and * for anything.
                              required:
                                - templates
                            claimRef:
                              description: The parent is named by an object reference in the child.
                              type: object
                              properties:
                                path:
                                  description: "The field with the reference. Default: spec.claimRef."
                                  type: string
                                  minLength: 1
                                  maxLength: 512
                            parentField:
                              type: object
                              properties:
                                path:
                                  description: "A field of the parent: a string, a reference, or a list of either."
                                  type: string
                                  minLength: 1
                                  maxLength: 512
                                expression:
                                  description: CEL that computes the same from the parent, as `object`.
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                              description: The parent whose field names the child.
                              x-kubernetes-validations:
                                - rule: "(has(self.path) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1"
                                  message: needs exactly one of path, expression
                            event:
                              description: The parent is the involved object of an Event whose message names the child.
                              type: object
                              properties:
                                reason:
                                  description: "The Event's reason. Default: any."
                                  type: string
                                  minLength: 1
                                  maxLength: 128
                                pattern:
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                  description: An RE2 pattern for the message, with the groups `name` and optionally `namespace`.
                              required:
                                - pattern
                            trackingId:
                              description: The parent is the object named in a tracking-id that the operator copied.
                              type: object
                            owner:
                              description: The nearest of the child's owners, at any depth, that is in the parent set.
                              type: object
                            expression:
                              description: 'CEL that gives "name" or {"name": …, "namespace": …, "kind": …}; "" means no parent.'
                              type: string
                              minLength: 1
                              maxLength: 4096
                          description: One way to find the parent.
                          x-kubernetes-validations:
                            - rule: "(has(self.label) ? 1 : 0) + (has(self.annotation) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.claimRef) ? 1 : 0) + (has(self.parentField) ? 1 : 0) + (has(self.event) ? 1 : 0) + (has(self.trackingId) ? 1 : 0) + (has(self.owner) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1"
                              message: needs exactly one of label, annotation, name, claimRef, parentField, event, trackingId, owner, expression
                      crossNamespace:
                        description: "A child may point at a parent in another namespace. Default: false."
                        type: boolean
                      action:
                        description: "Empty means that the child stays, and loses its content. Default: Delete."
                        type: string
                        enum:
                          - Delete
                          - Empty
                      propagation:
                        description: "Orphan means that what the child owns stays. Default: Background."
                        type: string
                        enum:
                          - Background
                          - Orphan
                      outside:
                        description: What is destroyed outside the cluster. It completes "It destroys …".
                        type: string
                        minLength: 1
                        maxLength: 512
                      everyInstanceOf:
                        description: CEL on `parent` that gives Kind.group, *.group or a list of them. Every object of these kinds goes.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      when:
                        description: A CEL condition on `parent`, `child`, `namespaceObject`, `lookups` and, for an Edit, `oldParent`.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      switch:
                        description: The name of the setting that `when` reads, for messages.
                        type: string
                        minLength: 1
                        maxLength: 512
                      remedy:
                        description: A sentence that says how to keep what the rule removes.
                        type: string
                        minLength: 1
                        maxLength: 512
                      uncertain:
                        description: What else it depends on, which cannot be read. The outcome is then Unknown.
                        type: string
                        minLength: 1
                        maxLength: 512
                      onlyWithData:
                        description: "For an Edit, only the children count whose removal would take stored data. Default: false."
                        type: boolean
                      requires:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The rule is on only while at least one such object exists.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                      unless:
                        type: object
                        properties:
                          kinds:
                            description: Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([A-Za-z][-A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?|\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          categories:
                            description: Every kind in these API categories.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          selector:
                            description: A selector on the object's labels.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          namespaceSelector:
                            description: A selector on the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              matchExpressions:
                                maxItems: 32
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      maxItems: 256
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  description: A requirement on one label.
                                  x-kubernetes-validations:
                                    - rule: (self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                          where:
                            description: A CEL condition on `object`.
                            type: string
                            minLength: 1
                            maxLength: 4096
                        description: The rule is off while any such object exists.
                        x-kubernetes-validations:
                          - rule: has(self.kinds) || has(self.categories)
                            message: needs kinds or categories
                    required:
                      - name
                    description: One thing that the operator deletes.
                    x-kubernetes-validations:
                      - rule: "(has(self.children) ? 1 : 0) + (has(self.outside) ? 1 : 0) + (has(self.everyInstanceOf) ? 1 : 0) == 1"
                        message: needs exactly one of children, outside, everyInstanceOf
                      - rule: "has(self.match) && size(self.match) > 0 ? has(self.children) : !has(self.children) || has(self.when)"
                        message: match needs children, and children need match or when
                      - rule: "!has(self.match) || !self.match.exists(m, has(m.event))"
                        message: an Event expires, so it cannot tell what is deleted
                      - rule: "!has(self.trigger) || self.trigger != 'Edit' || has(self.when)"
                        message: "trigger: Edit needs when, or every sync would count"
                      - rule: "!has(self.onlyWithData) || has(self.children) && has(self.trigger) && self.trigger == 'Edit'"
                        message: "onlyWithData needs trigger: Edit, and children"
                  description: Every rule counts. An empty list says that the operator deletes nothing itself.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              required:
                - parent
                - rules
              description: A set of parents, and what their operator deletes.
