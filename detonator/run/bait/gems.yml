---
:rubygems_api_key: rubygems_{{marker-with-thirty-two-bytes}}{{sixteen-more}}
