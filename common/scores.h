/* The scores at which a verdict changes. */
#pragma once

#define SCORE_SUSPICIOUS 4
#define SCORE_MALICIOUS 7
#define SCORE_MOST 10
