apiVersion: v2
name: plumbgate
description: Judges pull requests and merge requests against a CALM architecture
type: application
version: 0.1.0
kubeVersion: ">=1.25.0-0"
