{{- if (.Values.podOperator).enabled }}
{{- $name := include "verdag.name" . }}
{{- if not .Values.tasks.podSpec.serviceAccountName }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "verdag.taskAccount" . }}
  namespace: {{ include "verdag.taskNamespace" . }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
{{- end }}
{{- range $namespace := .Values.podOperator.namespaces | default (list (.Values.tasks.namespace | default .Release.Namespace)) }}
---
# The operator runs in the task's pod. It marks a pod as checked with a patch, and reads its XCom with exec.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-pod-operator
  namespace: {{ quote $namespace }}
  labels: {{- include "verdag.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, delete, get, list, patch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [create, get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-pod-operator
  namespace: {{ quote $namespace }}
  labels: {{- include "verdag.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-pod-operator
subjects:
  - kind: ServiceAccount
    name: {{ include "verdag.taskAccount" $ }}
    namespace: {{ include "verdag.taskNamespace" $ }}
---
# Its trigger deletes the pod when the task is cleared or marked. With a triggerer the servers keep this grant, since
# they run triggers until the rollout that turns it on has ended.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-pod-trigger
  namespace: {{ quote $namespace }}
  labels: {{- include "verdag.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [delete, get]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-pod-trigger
  namespace: {{ quote $namespace }}
  labels: {{- include "verdag.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-pod-trigger
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
  {{- if ($.Values.triggerer).enabled }}
  - kind: ServiceAccount
    name: {{ include "verdag.taskAccount" $ }}
    namespace: {{ include "verdag.taskNamespace" $ }}
  {{- end }}
{{- end }}
{{- end }}
