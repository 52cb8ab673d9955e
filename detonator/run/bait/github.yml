github.com:
    user: build-agent
    oauth_token: gho_{{marker-with-thirty-two-bytes}}k2Zt
    git_protocol: https
