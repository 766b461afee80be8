{{- $name := include "warren.name" . }}
{{- $service := printf "%s.%s" $name .Release.Namespace }}
{{- $hosts := list $name $service (printf "%s.svc" $service) (printf "%s.svc.cluster.local" $service) }}
{{- $settings := omit .Values.settings "oidcClientSecret" "webhookUrl" }}
{{- $_ := set $settings "nodeTaint" .Values.nodeTaint.enabled }}
{{- $_ := set $settings "allowedHosts" (concat $settings.allowedHosts $hosts) }}
{{- if and (eq $settings.auth "local") (not .Values.existingSecret) }}
{{- fail "settings.auth=local needs an existingSecret with WARREN_TOKEN, or the token would be printed in the pod's log." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "warren.metadata" . | nindent 2 }}
data:
  warren.yaml: | {{- toYaml $settings | nindent 4 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-settings
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "warren.labels" . | nindent 4 }}
data:
  WARREN_OIDC_CLIENT_SECRET: {{ .Values.settings.oidcClientSecret | b64enc | quote }}
  WARREN_WEBHOOK_URL: {{ .Values.settings.webhookUrl | b64enc | quote }}
