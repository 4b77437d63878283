#!/bin/sh
# For the thread sanitizer, which is slow: the door and the shares, without the tests of mere sizes.
exec "$DYNPG_SOURCE/tests/support/one_plan.sh" tests/load-test -p /neighbours -p /shares \
    -p /costly/a_link_is_revoked_under_its_own_load_and_the_work_ends_with_its_clients \
    -p /costly/the_daemon_stops_in_the_middle_of_a_request
