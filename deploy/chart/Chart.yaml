apiVersion: v2
name: verdag
description: Verdag's servers on an external PostgreSQL, running each task in a pod.
type: application
version: 0.1.0
appVersion: 0.1.0
