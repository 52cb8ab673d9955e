/* Signs people in through an OpenID Connect provider, by the authorization code flow with PKCE. */
#pragma once

#include "detonator/service/http/exchange.h"

handler oidc_describe, oidc_begin, oidc_finish;
