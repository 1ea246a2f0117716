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
      {{- include "verdag.taskPodSpec" . | nindent 6 }}
      containers:
        - name: base
          image: {{ include "verdag.taskImage" . }}
          resources: {{ toJson .Values.tasks.resources }}
          {{- include "verdag.containerSecurity" . | nindent 10 }}
          env:
            {{- if .Values.xcomRedis }}
            - name: VERDAG_XCOM_REDIS_URL
              valueFrom:
                secretKeyRef: {name: {{ include "verdag.taskSecret" (list . "xcom-redis-url") }}, key: xcom-redis-url}
            {{- end }}
            {{- include "verdag.variables" .Values.tasks.env | nindent 12 }}
