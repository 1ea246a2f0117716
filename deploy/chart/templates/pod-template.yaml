apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "verdag.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
data:
  pod.yaml: |
    apiVersion: v1
    kind: Pod
    spec:
      {{- mergeOverwrite (include "verdag.podSpec" . | fromYaml) .Values.tasks.podSpec | toYaml | nindent 6 }}
      {{- if and (.Values.podOperator).enabled (not .Values.tasks.podSpec.serviceAccountName) }}
      serviceAccountName: {{ include "verdag.taskAccount" . }}
      {{- end }}
      containers:
        - name: base
          image: {{ with .Values.tasks.image }}{{ quote . }}{{ else }}{{ include "verdag.image" . }}{{ end }}
          resources: {{ toJson .Values.tasks.resources }}
          {{- include "verdag.containerSecurity" . | nindent 10 }}
          env:
            {{- if .Values.xcomRedis }}
            - name: VERDAG_XCOM_REDIS_URL
              valueFrom:
                secretKeyRef: {name: {{ include "verdag.taskSecret" . }}, key: xcom-redis-url}
            {{- end }}
            {{- include "verdag.variables" .Values.tasks.env | nindent 12 }}
