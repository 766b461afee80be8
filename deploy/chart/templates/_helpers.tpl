{{- define "warren.name" -}}
{{ ternary .Release.Name (printf "%s-warren" .Release.Name) (contains "warren" .Release.Name) }}
{{- end }}

{{- define "warren.selector" -}}
app.kubernetes.io/name: warren
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "warren.labels" -}}
{{ include "warren.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "warren.metadata" -}}
name: {{ include "warren.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "warren.labels" . | nindent 2 }}
{{- end }}

{{/* A role and its binding. Takes root, name, rules, subjects and, for a Role in place of a ClusterRole, namespace. */}}
{{- define "warren.role" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $name := printf "%s-%s" (include "warren.name" .root) .name }}
{{- $metadata := dict "name" $name "labels" (include "warren.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- .rules | trim | nindent 2 }}
{{- with .subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
