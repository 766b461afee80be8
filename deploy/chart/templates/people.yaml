{{- define "warren.rules.viewer" }}
- { apiGroups: [""], resources: [nodes, pods], verbs: [list] }
- { apiGroups: [dataworkflowservices.github.io], resources: [storages, workflows], verbs: [list] }
{{- end }}

{{- define "warren.rules.operator" }}
{{- include "warren.rules.viewer" . }}
- { apiGroups: [dataworkflowservices.github.io], resources: [storages], verbs: [patch] }
- { apiGroups: [""], resources: [nodes], verbs: [patch] }
- { apiGroups: [""], resources: [pods], verbs: [delete] }
- { apiGroups: [""], resources: [pods/log], verbs: [get] }
{{- if eq .drainScope "namespaces" }}
{{- include "warren.rules.eviction" . }}
{{- end }}
{{- end }}

{{- define "warren.rules.supervisor" }}
{{- include "warren.rules.operator" . }}
- { apiGroups: [warren.nnf], resources: [limits], verbs: [override] }
- { apiGroups: [warren.nnf], resources: [rules], verbs: [pause] }
{{- end }}

{{- define "warren.rules.reporter" }}
{{- include "warren.rules.viewer" . }}
- { apiGroups: [warren.nnf], resources: [flux], verbs: [report] }
{{- end }}

{{- define "warren.rules.drainer" }}
{{- include "warren.rules.reporter" . }}
- { apiGroups: [warren.nnf], resources: [computes], verbs: [manage] }
{{- end }}

{{- define "warren.rules.worker" }}
{{- include "warren.rules.viewer" . }}
- { apiGroups: [warren.nnf], resources: [commands], verbs: [run] }
{{- end }}

{{- range list "viewer" "operator" "supervisor" "reporter" "drainer" "worker" }}
{{- $rules := include (printf "warren.rules.%s" .) $.Values.settings }}
{{- include "warren.role" (dict "root" $ "name" . "rules" $rules "subjects" (get $.Values.roles (printf "%ss" .))) }}
{{- end }}
