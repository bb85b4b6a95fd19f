"""A real WordPress of the test run's own, from Debian's packages, on loopback. It calls nobody."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import psutil

from worker.embedded import ports

_INSTALLED = Path("/usr/share/wordpress")
_MARIADB = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
IS_INSTALLED = bool(_INSTALLED.is_dir() and _MARIADB and shutil.which("php"))
MOST_UPLOAD_BYTES = 1_000_000

_CONFIG = """<?php
define('DB_NAME', 'test'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_CHARSET', 'utf8mb4');
define('DB_HOST', 'localhost:{folder}/db.sock');
define('WP_HOME', '{url}'); define('WP_SITEURL', '{url}');
define('WP_ENVIRONMENT_TYPE', 'local');  // Application passwords then work over plain HTTP.
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
# The upload limit of a web server in front of it.
_ROUTER = f"""<?php
if (($_SERVER['CONTENT_LENGTH'] ?? 0) > {MOST_UPLOAD_BYTES}) {{ http_response_code(413); exit('Too large'); }}
return false;
"""
_INSTALL = """
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('The test blog', 'administrator', 'admin@example.com', false, '', 'login');
switch_theme('twentytwentythree');
update_option('show_avatars', 0);
foreach (['administrator', 'editor', 'author', 'contributor'] as $role) {
    $user = ['user_login' => $role, 'user_pass' => 'login', 'role' => $role];
    $id = username_exists($role) ?: wp_insert_user($user);
    $passwords[$role] = WP_Application_Passwords::create_new_application_password($id, ['name' => 'desk'])[0];
}
echo json_encode($passwords);
"""


class WordPress:
    """It has a user for each role, who is called after it."""

    def __init__(self, url, passwords):
        self.url, self.passwords = url, passwords

    def settings(self, name="blog", *, user="editor", status="publish", url=None):
        keys = {"kind": "wordpress", "url": url or self.url, "user": user, "password_env": "BLOG_PASSWORD"}
        return f"[destinations.{name}]\n" + "".join(
            f'{key} = "{value}"\n' for key, value in (keys | {"status": status}).items()
        )

    async def call(self, method, route, json=None, **params):
        login = ("administrator", self.passwords["administrator"])
        async with httpx2.AsyncClient(auth=login, trust_env=False, verify=False, timeout=60) as http:
            query = {"rest_route": f"/wp/v2/{route}", "context": "edit", **params}
            return (await http.request(method, f"{self.url}/", params=query, json=json)).raise_for_status().json()

    async def posts(self, search=""):
        """All of them, drafts too."""
        found = []
        while len(found) % 100 == 0:
            query = {"status": "any", "search": search, "per_page": 100, "offset": len(found), "orderby": "id"}
            if not (page := await self.call("GET", "posts", **query)):
                break
            found += page
        return found

    async def post_of(self, run):
        return await self.call("GET", f"posts/{run['deliveries'][0]['remote_id']}")


@contextmanager
def _serving(command, family, address):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=os.environ | {"PHP_CLI_SERVER_WORKERS": "3"}, **quiet)
    try:
        while True:
            with socket.socket(family) as probe:
                if probe.connect_ex(address) == 0:
                    break
            assert process.poll() is None, f"{command[0]} did not start."
            time.sleep(0.05)
        yield
    finally:
        for each in (*process.children(), process):
            each.kill()
        process.wait()


@contextmanager
def running_wordpress():
    with tempfile.TemporaryDirectory(prefix="copydesk-wp-") as folder, ExitStack() as stack:
        site, port = Path(folder, "site"), ports.any_free()
        url = f"http://127.0.0.1:{port}"
        # Debian's files are links into other packages, and its own config is not for everyone to read.
        left_out = shutil.ignore_patterns("wp-config.php", ".htaccess")
        shutil.copytree(_INSTALLED, site, ignore=left_out, copy_function=_copy_if_it_is_there)
        (site / "wp-config.php").write_text(_CONFIG.format(folder=folder, url=url))
        (site / "router.php").write_text(_ROUTER)
        options = ["--no-defaults", f"--datadir={folder}/db", "--innodb-log-file-size=8M"]
        options += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
        options += [f"--socket={folder}/db.sock", "--skip-networking", "--skip-grant-tables"]
        options += ["--innodb-flush-log-at-trx-commit=0"]
        stack.enter_context(_serving([_MARIADB, *options], socket.AF_UNIX, f"{folder}/db.sock"))
        installed = subprocess.run(["php", "-r", _INSTALL], cwd=site, check=True, stdout=subprocess.PIPE)
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", site, site / "router.php"]
        stack.enter_context(_serving(php, socket.AF_INET, ("127.0.0.1", port)))
        yield WordPress(url, json.loads(installed.stdout))


def _copy_if_it_is_there(source, target):
    if os.path.exists(source):  # noqa: PTH110
        shutil.copyfile(source, target)
