# The chart's service account and roles at its default values, for a site with no Helm. A test keeps the two the same.
apiVersion: v1
kind: Namespace
metadata:
  name: warren
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: warren
  namespace: "warren"
  labels:
    app.kubernetes.io/name: warren
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-cluster
rules:
  - { apiGroups: [""], resources: [nodes], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [pods], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [list, watch] }
  - { apiGroups: [nnf.cray.hpe.com], resources: [nnfnodes], verbs: [get, list, watch] }
  - { apiGroups: [nnf.cray.hpe.com], resources: [nnfsystemstorages], verbs: [list, watch] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [workflows], verbs: [get, list, watch] }
  - apiGroups: [dataworkflowservices.github.io]
    resources: [servers, computes, persistentstorageinstances, systemconfigurations, systemstatuses]
    verbs: [list, watch]
  - { apiGroups: [dataworkflowservices.github.io], resources: [clientmounts, directivebreakdowns], verbs: [list] }
  - {
      apiGroups: [nnf.cray.hpe.com],
      resources: [nnfaccesses, nnfdatamovements, nnfnodeblockstorages, nnfnodestorages, nnfstorages],
      verbs: [list],
    }
  - { apiGroups: [""], resources: [events], verbs: [list] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [apps], resources: [deployments], resourceNames: [nnf-controller-manager], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods], verbs: [delete] }
  - { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-cluster
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: warren-cluster }
subjects:
  - kind: ServiceAccount
    name: warren
    namespace: warren
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-storages
  namespace: default
rules:
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [get, list, watch] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [patch] }
  - { apiGroups: [""], resources: [events], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-lease
  namespace: default
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [warren-admission], verbs: [get, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-accounts
  namespace: warren
rules:
  - { apiGroups: [""], resources: [serviceaccounts], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-storages
  namespace: default
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: warren-storages }
subjects:
  - kind: ServiceAccount
    name: warren
    namespace: warren
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-lease
  namespace: default
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: warren-lease }
subjects:
  - kind: ServiceAccount
    name: warren
    namespace: warren
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-accounts
  namespace: warren
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: warren-accounts }
subjects:
  - kind: ServiceAccount
    name: warren
    namespace: warren
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-viewer
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-operator
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [patch] }
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods], verbs: [delete] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-supervisor
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [patch] }
  - { apiGroups: [""], resources: [nodes], verbs: [patch] }
  - { apiGroups: [""], resources: [pods], verbs: [delete] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [warren.nnf], resources: [limits], verbs: [override] }
  - { apiGroups: [warren.nnf], resources: [rules], verbs: [pause] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-reporter
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
  - { apiGroups: [warren.nnf], resources: [flux], verbs: [report] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-drainer
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
  - { apiGroups: [warren.nnf], resources: [flux], verbs: [report] }
  - { apiGroups: [warren.nnf], resources: [computes], verbs: [manage] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: warren
  name: warren-worker
rules:
  - { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
  - { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
  - { apiGroups: [warren.nnf], resources: [commands], verbs: [run] }
