{{- if (.Values.triggerer).enabled }}
# It runs users' code, so it has what a task's pod has: the namespace, the image, the account and the variables.
{{- $spec := include "verdag.taskPodSpec" . | fromYaml }}
{{- if not (or $spec.serviceAccountName $spec.serviceAccount (hasKey $spec "automountServiceAccountToken")) }}
{{- $_ := set $spec "automountServiceAccountToken" false }}
{{- end }}
{{- /* Longer than VERDAG_DRAIN_TIMEOUT, which its callbacks get. A Deployment refuses the two fields that end a pod. */}}
{{- $spec = merge (omit $spec "activeDeadlineSeconds" "restartPolicy") (dict "terminationGracePeriodSeconds" 80) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "verdag.name" . | trunc 53 | trimSuffix "-" }}-triggerer
  namespace: {{ include "verdag.taskNamespace" . }}
  labels: {{- include "verdag.triggererLabels" . | nindent 4 }}
spec:
  replicas: {{ hasKey .Values.triggerer "replicas" | ternary .Values.triggerer.replicas 1 }}
  selector:
    matchLabels: {{- include "verdag.triggererLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "verdag.triggererLabels" . | nindent 8 }}
    spec:
      {{- toYaml $spec | nindent 6 }}
      containers:
        - name: triggerer
          image: {{ include "verdag.taskImage" . }}
          args: [verdag, triggerer]
          resources: {{ toJson (.Values.triggerer.resources | default dict) }}
          {{- include "verdag.containerSecurity" . | nindent 10 }}
          env:
            - name: VERDAG_WORKER_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "verdag.taskSecret" (list . "worker-token") }}, key: worker-token}
            {{- if .Values.xcomRedis }}
            - name: VERDAG_XCOM_REDIS_URL
              valueFrom:
                secretKeyRef: {name: {{ include "verdag.taskSecret" (list . "xcom-redis-url") }}, key: xcom-redis-url}
            {{- end }}
            {{- $ours := dict "VERDAG_SERVER_URL" (.Values.server.env.VERDAG_SERVER_URL | default (include "verdag.serverUrl" .)) }}
            {{- include "verdag.variables" (mergeOverwrite $ours .Values.tasks.env (.Values.triggerer.env | default dict)) | nindent 12 }}
{{- end }}
