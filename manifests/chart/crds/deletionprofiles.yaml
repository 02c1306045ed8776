# Generated from src/policy/profile/schema.ts by `npm run generate`.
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
