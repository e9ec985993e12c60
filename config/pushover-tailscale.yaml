# yaml-language-server: $schema=./watchctl.schema.json
#
# Pushover, with answer links that open over Tailscale. Put the two keys in a .env file beside this one.

server:
  listen: [127.0.0.1:7860, tailscale:7860]

sinks:
  app: {}
  pushover:
    token: ${PUSHOVER_APP_TOKEN}
    user: ${PUSHOVER_USER_KEY}
    ttl: 1d
