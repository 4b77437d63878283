#!/bin/sh
# HTTPS, from the daemon itself and from nginx under a path prefix, configured as docs/team.md prints it.
PATH=$PATH:/usr/sbin
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq nginx openssl node chromium
[ -d "$DYNPG_SOURCE/node_modules" ] || skip '"npm ci"'
enter_new_home
children=
trap 'kill $children 2>/dev/null; wait; rm -r "$HOME"' EXIT
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=dynpg \
    -addext subjectAltName=IP:127.0.0.1,IP:127.0.0.2 -keyout key.pem -out certificate.pem 2>/dev/null

# serve FOLDER [OPTION...]: sets $daemon, $address and $token.
serve() {
    start_daemon --data "$@"
    children="$children $daemon"
    token=$(cat "$1/admin.token")
}
fetch() { curl --silent --fail --noproxy '*' --max-time 120 --cacert certificate.pem "$@"; }
call() {
    path=$1
    shift
    fetch -H "Authorization: Bearer $token" "$@" "$base/api/v1$path"
}
check() { if "$1" >&2; then verdict 0 "$1"; else verdict 1 "$1"; fi; }

# The header would bind every port of the host.
https_is_served_without_hsts() { call /server -D headers >/dev/null && ! grep -i Strict-Transport-Security headers; }
hsts_is_sent_as_set() (
    for seconds in 600 0; do
        start_daemon --data strict --tls-certificate certificate.pem --tls-key key.pem --hsts $seconds
        fetch -D "headers-$seconds" "https://$address/healthz"
        stop_daemon
        tr -d '\r' <"headers-$seconds" | grep -x "Strict-Transport-Security: max-age=$seconds" || exit 1
    done
)
hsts_needs_tls() {
    timeout 60 "$DYNPG" serve --data other --listen 127.0.0.1:0 --hsts 600 2>&1 | grep -q 'hsts: needs'
}
plain_http_is_not() { ! fetch "http://$address/healthz"; }
the_cookie_is_secure() { call /session -X POST -i | grep -q '; Secure'; }
a_large_answer_arrives_whole() {
    call /mdps -d '{"generator": "committal"}' >/dev/null &&
        job=$(call /jobs -d '{"mdp": 1, "algorithm": "pg", "stop": {"steps": 2000}, "trace": {"every": 1},
                              "schedule": {"kind": "constant", "step_size": 0.1}}' | jq .id) &&
        call "/jobs/$job?wait=100" >/dev/null &&
        [ "$(call "/jobs/$job/trace" --compressed | jq '.gap | length')" = 2001 ]
}
a_key_of_another_certificate_is_refused() {
    openssl ecparam -name prime256v1 -genkey -noout -out other.pem &&
        timeout 60 "$DYNPG" serve --data other --listen 127.0.0.1:0 --tls-certificate certificate.pem \
            --tls-key other.pem 2>&1 | grep -q 'belong together'
}
the_dashboard_loads_under_the_prefix() {
    script=$(fetch "$base/" | sed -n 's/.*<script.* src="\([^"]*\)".*/\1/p' | head -n 1) &&
        [ "${script#/}" = "$script" ] && [ -n "$script" ] && fetch "$base/$script" >/dev/null
}
links_have_the_prefix() {
    call /experiments -i -d '{"jobs": [{"mdp": 1, "algorithm": "pg", "gradient": "sampled",
                                        "schedule": {"kind": "constant", "step_size": 0.001},
                                        "stop": {"interactions": 1e15}}]}' |
        grep -qi "^Location: $base/api/v1/experiments/1" &&
        call /experiments/1/shares -X POST | jq -r .url | grep -q "^$base/#share="
}
the_cookie_reads_and_writes() {
    call /session -X POST -c cookies &&
        fetch -b cookies -H "Origin: https://$front" -X PATCH -d '{"name": "new"}' "$base/api/v1/mdps/1" >/dev/null
}
# The job never ends by itself, so a proxy that held events back would deliver none.
events_arrive_while_the_job_runs() {
    call /experiments/1/events --no-buffer | {
        while read -r line && [ "$line" != 'event: state' ]; do :; done
        call /experiments/1/cancel -X POST >/dev/null
        cat
    } | grep -q '"state":"cancelled"'
}
commands_reach_a_local_daemon() { "$DYNPG" show 1 --data data | grep -q "$base/#/jobs/1"; }
commands_keep_the_prefix_and_the_ca() (
    echo "$token" | "$DYNPG" login "$base" 2>&1 | grep -q 'certificate.*give --ca-file' &&
        echo "$token" | "$DYNPG" login "$base/" --ca-file certificate.pem >&2 && cd / &&
        "$DYNPG" submit chain --algorithm dynpg --watch | grep -q "$base/#/jobs/" &&
        "$DYNPG" list --server "$base/other" --token "$token" --ca-file "$HOME/certificate.pem" 2>&1 |
        grep -q 'nothing at'
)
invitations_and_share_links_work_in_a_browser() { node "$DYNPG_SOURCE/tests/browser/deployed/links.js" "$base/" "$token"; }

echo 1..16
serve data --tls-certificate certificate.pem --tls-key key.pem
base=https://$address
check https_is_served_without_hsts
check hsts_is_sent_as_set
check hsts_needs_tls
check plain_http_is_not
check the_cookie_is_secure
check a_large_answer_arrives_whole
check commands_reach_a_local_daemon
check a_key_of_another_certificate_is_refused

# nginx cannot choose a free port, so it takes this daemon's on another address, where no other test listens.
front=127.0.0.2:${address#*:}
serve proxied --behind-proxy
# shellcheck disable=SC2016 # the backticks are Markdown's
location=$(sed -n '/^```nginx/,/^```$/p' "$DYNPG_SOURCE/docs/team.md" | grep -v '^```' | sed "s/127.0.0.1:8642/$address/")
cat >nginx.conf <<END
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $HOME/$kind;"; done)
    server {
        listen $front ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        $location
    }
}
END
nginx -p "$HOME" -c "$HOME/nginx.conf" -e stderr &
nginx=$!
children="$children $nginx"
base=https://$front/dynpg
until fetch "$base/healthz" >/dev/null; do
    kill -0 $nginx
    sleep 0.05
done
check the_dashboard_loads_under_the_prefix
check the_cookie_is_secure
check a_large_answer_arrives_whole
check links_have_the_prefix
check the_cookie_reads_and_writes
check events_arrive_while_the_job_runs
check commands_keep_the_prefix_and_the_ca
check invitations_and_share_links_work_in_a_browser
