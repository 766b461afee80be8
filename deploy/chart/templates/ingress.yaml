{{- if .Values.ingress.enabled }}
{{- $host := (required "ingress.enabled needs settings.publicUrl." .Values.settings.publicUrl | urlParse).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "warren.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if hasPrefix "https:" .Values.settings.publicUrl }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "warren.name" . }}, port: { name: http } }
{{- end }}
