{{- define "verdag.name" -}}
{{ ternary .Release.Name (printf "%s-verdag" .Release.Name) (contains "verdag" .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "verdag.labels" -}}
app.kubernetes.io/name: verdag
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "verdag.image" -}}
{{ required "Set `image` to one built from deploy/Dockerfile." .Values.image | quote }}
{{- end }}

{{- define "verdag.taskNamespace" -}}
{{ .Values.tasks.namespace | default .Release.Namespace | quote }}
{{- end }}

{{- define "verdag.taskAccount" -}}
{{ .Values.tasks.podSpec.serviceAccountName | default (printf "%s-tasks" (include "verdag.name" .)) | quote }}
{{- end }}

{{/* A pod can read only the Secrets of its own namespace. */}}
{{- define "verdag.taskSecret" -}}
{{- $apart := ne (.Values.tasks.namespace | default .Release.Namespace) .Release.Namespace -}}
{{ .Values.tasks.existingSecret | default (ternary "" .Values.existingSecret $apart) | required "Set `tasks.existingSecret` to a Secret with xcom-redis-url in the tasks' namespace." | quote }}
{{- end }}

{{/* A variable from the Secret. It takes a list: the root, the variable's name, and the key. */}}
{{- define "verdag.fromSecret" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef:
      name: {{ required "Set `existingSecret` to a Secret with database-url, secret-key and admin-password." (first .).Values.existingSecret | quote }}
      key: {{ index . 2 }}
{{- end }}

{{- define "verdag.variables" -}}
{{- range $name, $value := . }}
- name: {{ $name | quote }}
  {{- /* Helm reads numbers as floats, and would print a large one with an exponent. */}}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}

{{/* What every pod has. A Service named verdag would otherwise set VERDAG_PORT to a URL. */}}
{{- define "verdag.podSpec" -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 50000
  fsGroup: 50000
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "verdag.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}
