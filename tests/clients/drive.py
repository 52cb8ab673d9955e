"""Runs one of the SOC's tools, unchanged, against a service. test_real_clients.py starts it.

    drive.py CHECKOUTS NAME URL TOKEN SAMPLE

It prints what the tool made of the result, as JSON on its last line. The platform around the tool (OpenCTI's
server, IntelOwl's Django, Assemblyline's core) is stood in for, and so are the libraries that Debian lacks.
"""
import base64
import contextlib
import importlib.util
import json
import logging
import os
import runpy
import shutil
import sys
import tempfile
import time
import urllib.request
import uuid
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import yaml

CHECKOUTS, NAME, URL, TOKEN, SAMPLE = Path(sys.argv[1]), *sys.argv[2:5], Path(sys.argv[5])
WITH_PASSWORD = URL.replace("://", f"://opencti:{TOKEN}@")
complaints = []


class Complaints(logging.Handler):
    def emit(self, record):
        complaints.append(self.format(record))


def stand_in(*names):
    sys.modules.update({name: mock.MagicMock(name=name, __path__=[], __spec__=None) for name in names})


def use(*folders):
    sys.path[:0] = [str(CHECKOUTS / folder) for folder in folders]


def load(path):
    specification = importlib.util.spec_from_file_location("client", CHECKOUTS / path)
    specification.loader.exec_module(module := importlib.util.module_from_spec(specification))
    return module


def assemblyline():
    use("assemblyline-service-cape", "assemblyline-v4-service", "assemblyline-base", "assemblyline-service-utilities",
        "Multidecoder/src")
    stand_in("SetSimilaritySearch", "plyara", "plyara.utils", "lief", "cart", "msoffcrypto", "baseconv", "elasticapm",
             "hauntedhouse", "pytesseract", "assemblyline_toolbox", "assemblyline.filestore", "assemblyline.cachestore",
             "magika", "assemblyline_v4_service.updater.client")
    os.environ["SERVICE_MANIFEST_PATH"] = str(CHECKOUTS / "assemblyline-service-cape/service_manifest.yml")
    os.environ["SERVICE_TAG"] = "4.6.0.stable0"
    from assemblyline.odm.messages.task import Task
    from cape.cape import CAPE

    host = {"ip": "127.0.0.1", "port": int(URL.rsplit(":", 1)[1]), "token": TOKEN}
    service = CAPE({"remote_host_details": {"hosts": [host]}, "allowed_images": ["winx64", "winx86", "ubx64", "ubx86"]})
    service.get_api_interface = lambda: SimpleNamespace(get_safelist=dict)
    service._cleanup_leftovers = lambda: None  # it would remove files of others from /tmp
    service._log_error = service._log_warning = lambda message, *_, **__: complaints.append(message)
    service.start()
    facts = service.identify.fileinfo(str(SAMPLE), skip_fuzzy_hashes=True, calculate_entropy=False)
    shutil.copy(SAMPLE, Path(tempfile.gettempdir(), facts["sha256"]))
    service.handle_task(Task({
        "sid": "1", "metadata": {}, "service_name": "CAPE", "filename": SAMPLE.name, "max_files": 500, "ttl": 1,
        "service_config": {each.name: each.default for each in service.service_attributes.submission_params},
        "fileinfo": {key: facts[key] for key in ("magic", "md5", "mime", "sha1", "sha256", "size", "type")},
        "min_classification": service.classification.UNRESTRICTED}))
    [outcome] = Path(tempfile.gettempdir()).glob("1_*.json")
    return json.loads(outcome.read_text())


def opencti(folder, script, section, **settings):
    """Returns the connector's module, with its sample configuration, and the list that its bundles go to."""
    use("cti-python-stix2", "cti-pattern-validator", "client-python", f"{folder}/src")
    stand_in("datefinder", "pika", "pika.exceptions", "pythonjsonlogger", "prometheus_client", "filigran_sseclient",
             "uvicorn", "fastapi", "fastapi.responses", "pydantic", "jwt", "opentelemetry", "opentelemetry.metrics",
             "opentelemetry.sdk", "typing_extensions")
    sys.modules["pyzipper"] = SimpleNamespace(AESZipFile=zipfile.ZipFile)
    import pycti

    configuration = yaml.safe_load((CHECKOUTS / folder / "src/config.yml.sample").read_text())
    os.environ.update({(name if name == "verify_ssl" else f"{section}_{name}").upper(): str(value)
                       for name, value in {**configuration[section], **settings}.items()})
    helper, bundles, state = mock.MagicMock(), [], {}
    helper.log_error = complaints.append
    helper.connect_id = helper.api.identity.create.return_value.__getitem__.return_value = f"identity--{uuid.uuid4()}"
    helper.get_state, helper.set_state = lambda: state or None, state.update
    helper.stix2_create_bundle = pycti.OpenCTIConnectorHelper.stix2_create_bundle
    helper.send_stix2_bundle = lambda bundle: bundles.append(json.loads(bundle)) or [bundle]
    helper.api.label.list.return_value = []
    helper.api.label.create = lambda value, **_: {"id": "1", "value": value}
    helper.api.attack_pattern.read.return_value = helper.api.malware.read.return_value = None
    helper.api.fetch_opencti_file.return_value = SAMPLE.read_bytes()
    observable = {"id": "1", "standard_id": f"file--{uuid.uuid4()}"}
    helper.api.stix_cyber_observable.update_field.return_value = observable
    helper.api.stix_cyber_observable.upload_artifact.return_value = {**observable,
                                                                     "standard_id": f"artifact--{uuid.uuid4()}"}
    module = load(f"{folder}/src/{script}")
    module.OpenCTIConnectorHelper = mock.Mock(return_value=helper)
    return module, bundles


def opencti_enrichment():
    module, bundles = opencti("connectors/internal-enrichment/cape-sandbox", "cape-sandbox.py", "cape_sandbox",
                              url=f"{URL}/apiv2",
                              token=TOKEN)
    connector = module.CapeSandboxConnector()
    connector._cooldown_time = 1
    connector._process_message({"enrichment_entity": {"id": "1", "entity_type": "StixFile", "objectMarking": [],
                                                      "observable_value": "",
                                                      "importFiles": [{"id": "1", "name": SAMPLE.name}]}})
    return bundles


def opencti_importer(checkout, kind, api):
    module, bundles = opencti(f"{checkout}/external-import/{kind}", "main.py", kind, base_url=URL,
                              api_url=WITH_PASSWORD + api)
    with contextlib.suppress(SystemExit):
        next(each for name, each in vars(module).items() if name.lower() == f"{kind}connector")().run()
    return bundles


def misp_import():
    use("PyMISP")
    stand_in("lief", "pydeep")
    with mock.patch("importlib.metadata.version", return_value="2.5"):
        import pymisp.abstract
    pymisp.abstract.AbstractMISP._AbstractMISP__misp_objects_path = CHECKOUTS / "misp-objects/objects"
    module = load("misp-modules/misp_modules/modules/import_mod/cuckooimport.py")
    request = urllib.request.Request(f"{URL}/tasks/report/1/all", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.urlopen(request) as archive:
        return module.handler(json.dumps({"data": base64.b64encode(archive.read()).decode(),
                                          "config": dict.fromkeys(module.CuckooParser.options, 1)}))


def misp_submit():
    return load("misp-modules/misp_modules/modules/expansion/cuckoo_submit.py").handler(json.dumps({
        "config": {"api_url": URL, "api_key": TOKEN}, "attachment": SAMPLE.name,
        "data": base64.b64encode(SAMPLE.read_bytes()).decode()}))


def intelowl(script, kind, migration, url):
    """Its defaults are in the migration that makes it."""
    folder = CHECKOUTS / "IntelOwl/api_app/analyzers_manager"
    stand_in("api_app.analyzers_manager.exceptions", "tests.mock_utils", "django.db",
             "django.db.models.fields.related_descriptors")
    sys.modules["api_app.analyzers_manager.classes"] = SimpleNamespace(
        FileAnalyzer=type("FileAnalyzer", (), {"config": lambda *_: None}))
    analyzer = getattr(load(folder / "file_analyzers" / script), kind)()
    defaults = load(next(folder.glob(f"migrations/*_analyzer_config_{migration}.py"))).values
    vars(analyzer).update({each["parameter"]["name"]: each["value"] for each in defaults}, _api_key_name=TOKEN,
                          _url_key_name=url, _certificate="", filename=SAMPLE.name, md5="", job_id=1,
                          read_file_bytes=SAMPLE.read_bytes)
    vars(analyzer).setdefault("requests_timeout", 10)
    analyzer.config({})
    return analyzer.run()


def cortex():
    use("cortexutils")
    job = Path(tempfile.mkdtemp())
    (job / "input").mkdir()
    shutil.copy(SAMPLE, job / "input/attachment")
    (job / "input/input.json").write_text(json.dumps({"dataType": "file", "file": "attachment", "filename": SAMPLE.name,
                                                      "config": {"url": URL, "token": TOKEN}}))
    sys.argv[1:] = [str(job)]
    with contextlib.suppress(SystemExit):
        runpy.run_path(str(CHECKOUTS / "Cortex-Analyzers/analyzers/CuckooSandbox/cuckoosandbox_analyzer.py"),
                       run_name="__main__")
    return json.loads((job / "output/output.json").read_text())


CLIENTS = {
    "assemblyline": assemblyline, "opencti-enrichment": opencti_enrichment,
    "opencti-cape": lambda: opencti_importer("connectors", "cape", "/apiv2"),
    "opencti-cuckoo": lambda: opencti_importer("connectors-2024", "cuckoo", ""),
    "misp-import": misp_import, "misp-submit": misp_submit, "cortex": cortex,
    "intelowl-cape": lambda: intelowl("cape_sandbox.py", "CAPEsandbox", "capesandbox", URL),
    "intelowl-cuckoo": lambda: intelowl("cuckoo_scan.py", "CuckooAnalysis", "cuckoo_scan", f"{URL}/")}

if __name__ == "__main__":
    logging.getLogger().addHandler(Complaints(logging.ERROR))
    pause = time.sleep
    time.sleep = lambda seconds: pause(min(seconds, 5))
    result = CLIENTS[NAME]()
    print("\n" + json.dumps({"result": result, "complaints": complaints}, default=str))
