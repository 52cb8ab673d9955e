apiVersion: v1
kind: Config
clusters:
- name: production
  cluster:
    server: https://k8s.corp.test:6443
contexts:
- name: production
  context:
    cluster: production
    user: deploy
current-context: production
users:
- name: deploy
  user:
    token: {{marker-with-thirty-two-bytes}}
