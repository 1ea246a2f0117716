apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "verdag.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "verdag.name" . }}
  namespace: {{ include "verdag.taskNamespace" . }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "verdag.name" . }}
  namespace: {{ include "verdag.taskNamespace" . }}
  labels: {{- include "verdag.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "verdag.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "verdag.name" . }}
    namespace: {{ .Release.Namespace | quote }}
