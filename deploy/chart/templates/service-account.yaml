{{- define "warren.rules.cluster" }}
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
- { apiGroups: [nnf.cray.hpe.com], resources: [nnfaccesses, nnfdatamovements, nnfnodeblockstorages, nnfnodestorages, nnfstorages], verbs: [list] }
- { apiGroups: [""], resources: [events], verbs: [list] }
- { apiGroups: [""], resources: [pods/log], verbs: [get] }
- { apiGroups: [apps], resources: [deployments], resourceNames: [nnf-controller-manager], verbs: [get, list, watch] }
{{- if not .readOnly }}
- { apiGroups: [""], resources: [nodes], verbs: [patch] }
- { apiGroups: [""], resources: [pods], verbs: [delete] }
{{- end }}
{{- if eq .auth "cluster" }}
- { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
- { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
{{- end }}
{{- end }}

{{- define "warren.rules.storages" }}
- { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [get, list, watch] }
{{- if not .readOnly }}
- { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [patch] }
{{- if eq .auth "cluster" }}
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}
{{- end }}
{{- end }}

{{/* RBAC cannot narrow a create to one name. */}}
{{- define "warren.rules.lease" }}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
- { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [warren-admission], verbs: [get, update] }
{{- end }}

{{- define "warren.rules.eviction" }}
- { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
{{- end }}

{{/* Takes a list of names. An empty one stands for every account. */}}
{{- define "warren.rules.accounts" }}
- { apiGroups: [""], resources: [serviceaccounts], {{ with . }}resourceNames: {{ toJson . }}, {{ end }}verbs: [get] }
{{- end }}

apiVersion: v1
kind: ServiceAccount
metadata: {{- include "warren.metadata" . | nindent 2 }}

{{- $settings := .Values.settings }}
{{- $account := dict "kind" "ServiceAccount" "name" (include "warren.name" .) "namespace" .Release.Namespace }}
{{- $grants := list (dict "name" "cluster") (dict "name" "storages" "namespace" "default") }}
{{- if not $settings.readOnly }}
{{- $grants = append $grants (dict "name" "lease" "namespace" $settings.leaseNamespace) }}
{{- if eq $settings.drainScope "namespaces" }}
{{- range uniq $settings.managedNamespaces }}
{{- $grants = append $grants (dict "name" "eviction" "namespace" .) }}
{{- end }}
{{- end }}
{{- if eq $settings.auth "cluster" }}
{{- /* To notice that a requester is deleted: any account beside Warren's own, and elsewhere only those that roles names. */}}
{{- $accounts := dict }}
{{- range concat .Values.roles.operators .Values.roles.supervisors }}
{{- if and (eq .kind "ServiceAccount") .namespace }}
{{- $_ := set $accounts .namespace (append (get $accounts .namespace | default list) .name | uniq) }}
{{- end }}
{{- end }}
{{- range $namespace, $names := set $accounts .Release.Namespace list }}
{{- $grants = append $grants (dict "name" "accounts" "namespace" $namespace "given" $names) }}
{{- end }}
{{- end }}
{{- end }}
{{- range $grants }}
{{- $rules := include (printf "warren.rules.%s" .name) (ternary .given $settings (hasKey . "given")) }}
{{- include "warren.role" (merge . (dict "root" $ "rules" $rules "subjects" (list $account))) }}
{{- end }}
