{{- define "verdag.name" -}}
{{ ternary .Release.Name (printf "%s-verdag" .Release.Name) (contains "verdag" .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "verdag.labels" -}}
app.kubernetes.io/name: verdag
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The servers' Service must not select these pods. */}}
{{- define "verdag.triggererLabels" -}}
app.kubernetes.io/name: verdag-triggerer
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "verdag.serverUrl" -}}
{{ printf "http://%s.%s.svc:%v" (include "verdag.name" .) .Release.Namespace .Values.service.port }}
{{- end }}

{{- define "verdag.image" -}}
{{ required "Set `image` to one built from deploy/Dockerfile." .Values.image | quote }}
{{- end }}

{{- define "verdag.taskImage" -}}
{{ with .Values.tasks.image }}{{ quote . }}{{ else }}{{ include "verdag.image" . }}{{ end }}
{{- end }}

{{- define "verdag.taskPodSpec" -}}
{{ mergeOverwrite (include "verdag.podSpec" . | fromYaml) .Values.tasks.podSpec | toYaml }}
{{- if and (.Values.podOperator).enabled (not .Values.tasks.podSpec.serviceAccountName) }}
serviceAccountName: {{ include "verdag.taskAccount" . }}
{{- end }}
{{- end }}

{{- define "verdag.taskNamespace" -}}
{{ .Values.tasks.namespace | default .Release.Namespace | quote }}
{{- end }}

{{- define "verdag.taskAccount" -}}
{{ .Values.tasks.podSpec.serviceAccountName | default (printf "%s-tasks" (include "verdag.name" .)) | quote }}
{{- end }}

{{/* A pod can read only the Secrets of its own namespace. It takes a list: the root, and the key that is needed. */}}
{{- define "verdag.taskSecret" -}}
{{- $key := last . -}}
{{- with first . -}}
{{- $apart := ne (.Values.tasks.namespace | default .Release.Namespace) .Release.Namespace -}}
{{ .Values.tasks.existingSecret | default (ternary "" .Values.existingSecret $apart) | required (printf "Set `tasks.existingSecret` to a Secret with %s in the tasks' namespace." $key) | quote }}
{{- end }}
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
