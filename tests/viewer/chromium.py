"""A headless Chromium that can reach nothing but 127.0.0.1."""

import importlib.util
import unittest
from pathlib import Path

DRIVER = Path("/usr/bin/chromedriver")

if not DRIVER.exists() or not importlib.util.find_spec("selenium"):
    raise unittest.SkipTest("install chromium, chromium-driver and python3-selenium")

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # Containers do not allow Chromium's own.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-features=MediaRouter,DnsOverHttps,NetworkTimeServiceQuerying,OptimizationHints",
    "--window-size=1100,800",
]


def start_chromium():
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(str(DRIVER)), options=options)
