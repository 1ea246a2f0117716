# If the database cannot be migrated, the upgrade stops here, and the old servers go on.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "verdag.name" . }}-migrate
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- include "verdag.podSpec" . | nindent 6 }}
      containers:
        - name: migrate
          image: {{ include "verdag.image" . }}
          args: [verdag, db, migrate]
          env:
            {{- include "verdag.fromSecret" (list . "VERDAG_DATABASE_URL" "database-url") | nindent 12 }}
          {{- include "verdag.containerSecurity" . | nindent 10 }}
