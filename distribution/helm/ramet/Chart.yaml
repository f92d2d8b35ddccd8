apiVersion: v2
name: ramet
description: What sweeps, clone pods and sandboxes of Ramet need in a namespace
type: application
version: 0.2.0
kubeVersion: ">=1.30.0-0"
