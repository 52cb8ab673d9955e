apiVersion: v2
name: detonator
description: A malware sandbox, as front ends and pools of workers on PostgreSQL and S3
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
