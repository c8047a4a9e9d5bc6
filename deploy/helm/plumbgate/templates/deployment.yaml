{{- /* An upgrade with --reuse-values may lack both keys. */}}
{{- $github := dig "enabled" true .Values.github }}
{{- $gitlab := .Values.gitlab | default dict }}
{{- if not (or $github $gitlab.groups) }}
{{- fail "set gitlab.groups, or leave github.enabled on" }}
{{- end }}
{{- /* A volume with no items would hold all of the Secret. */}}
{{- $mountsKeys := or $github (not .Values.signingKMSKey) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "plumbgate.serverLabels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "plumbgate.serverLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "plumbgate.serverLabels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "plumbgate.pod" . | nindent 6 }}
      serviceAccountName: {{ .Release.Name }}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "plumbgate.serverLabels" . | nindent 14 }}
      containers:
        - name: server
          {{- include "plumbgate.container" . | nindent 10 }}
          args: [serve]
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          env:
            - {name: PLUMBGATE_PUBLIC_URL, value: {{ quote .Values.publicURL }}}
            - {name: PLUMBGATE_METRICS_LISTEN, value: ":9090"}
            - {name: PLUMBGATE_CACHE_MB, value: {{ .Values.cacheMB | int64 | quote }}}
            {{- if .Values.signingKMSKey }}
            - {name: PLUMBGATE_SIGNING_KMS_KEY, value: {{ quote .Values.signingKMSKey }}}
            {{- else }}
            - {name: PLUMBGATE_SIGNING_KEY_FILE, value: /keys/signing-key}
            {{- end }}
            {{- $secrets := dict "DATABASE_URL" "database-url" }}
            {{- if $github }}
            {{- $secrets = merge $secrets (dict
                  "PLUMBGATE_APP_ID" "app-id"
                  "PLUMBGATE_WEBHOOK_SECRET" "webhook-secret"
                  "PLUMBGATE_CLIENT_ID" "client-id"
                  "PLUMBGATE_CLIENT_SECRET" "client-secret") }}
            - {name: PLUMBGATE_APP_KEY_FILE, value: /keys/app-key}
            - {name: PLUMBGATE_GITHUB_URL, value: {{ quote .Values.github.url }}}
            - {name: PLUMBGATE_GITHUB_ACCOUNTS, value: {{ join "," .Values.github.accounts | quote }}}
            {{- end }}
            {{- if $gitlab.groups }}
            {{- $secrets = merge $secrets (dict
                  "PLUMBGATE_GITLAB_TOKEN" "gitlab-token"
                  "PLUMBGATE_GITLAB_WEBHOOK_SECRET" "gitlab-webhook-secret"
                  "PLUMBGATE_GITLAB_CLIENT_ID" "gitlab-client-id"
                  "PLUMBGATE_GITLAB_CLIENT_SECRET" "gitlab-client-secret") }}
            - {name: PLUMBGATE_GITLAB_URL, value: {{ $gitlab.url | default "" | quote }}}
            - {name: PLUMBGATE_GITLAB_GROUPS, value: {{ join "," $gitlab.groups | quote }}}
            {{- end }}
            {{- range $name, $key := $secrets }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secret }}, key: {{ $key }}, optional: {{ hasPrefix "gitlab-client-" $key }}}
            {{- end }}
            {{- range $name := list "PLUMBGATE_FEED_URL" "PLUMBGATE_FEED_SECRET" "PLUMBGATE_SLACK_WEBHOOK_URL" }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secret }}, key: {{ $name | lower | trimPrefix "plumbgate_" | replace "_" "-" }}, optional: true}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # No forge retries a webhook, so keep answering until the Service has let go.
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            {{- if $mountsKeys }}
            - {name: keys, mountPath: /keys, readOnly: true}
            {{- end }}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        {{- if $mountsKeys }}
        - name: keys
          secret:
            secretName: {{ quote .Values.secret }}
            defaultMode: 288 # 0440
            items:
              {{- if $github }}
              - {key: app-key, path: app-key}
              {{- end }}
              {{- if not .Values.signingKMSKey }}
              - {key: signing-key, path: signing-key}
              {{- end }}
        {{- end }}
        # With the keys in a Secret, the data folder holds only a cache.
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
