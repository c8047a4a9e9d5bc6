{{- if .Values.ingress.enabled }}
{{- $host := (urlParse .Values.publicURL).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "plumbgate.serverLabels" . | nindent 4 }}
  # A webhook can be 25 MB, and ingress-nginx takes 1 MB by default.
  annotations: {{ merge (deepCopy .Values.ingress.annotations) (dict "nginx.ingress.kubernetes.io/proxy-body-size" "25m") | toJson }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ .Release.Name }}
                port: {name: http}
{{- end }}
