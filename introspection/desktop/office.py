"""Opens a document in LibreOffice, and runs its macros."""
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import macros
import uno
from channel import Channel
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.uno import Exception as SuiteError
from stand_ins import System

PROGRAM = "/usr/lib/libreoffice/program/soffice.bin"
CONNECTION = "pipe,name=office;urp;"
RUN_MACROS_UNASKED = 4
PICTURE_FILTERS = {"com.sun.star.text.TextDocument": "writer_png_Export",
                   "com.sun.star.sheet.SpreadsheetDocument": "calc_png_Export",
                   "com.sun.star.presentation.PresentationDocument": "impress_png_Export"}


def properties(**values: Any) -> tuple[Any, ...]:
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Office:
    def __init__(self, folder: Path):
        self.folder = folder
        self.process = subprocess.Popen(["soffice", "--headless", "--norestore", "--nolockcheck", "--nodefault",
                                         f"--accept={CONNECTION}"], stderr=subprocess.DEVNULL)
        self.context: Any = None
        self.sources: list[str] = []  # of the modules

    def service(self, name: str) -> Any:
        return self.context.ServiceManager.createInstanceWithContext(name, self.context)

    def connect(self) -> None:
        own = uno.getComponentContext()
        resolver = own.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", own)
        while not self.context:
            if self.process.poll() is not None:
                raise EOFError("LibreOffice did not start")
            with suppress(NoConnectException):
                self.context = resolver.resolve(f"uno:{CONNECTION}StarOffice.ComponentContext")
            time.sleep(1)

    def rehearse(self) -> None:
        """What the suite loads at first use is then in the snapshot."""
        self.connect()
        for factory, name, kind in ("swriter", "a.docx", "MS Word 2007 XML"), ("scalc", "a.xlsx",
                                                                               "Calc Office Open XML"):
            blank = self.service("com.sun.star.frame.Desktop").loadComponentFromURL(
                f"private:factory/{factory}", "_blank", 0, ())
            blank.storeToURL((self.folder / name).as_uri(), properties(FilterName=kind))
            blank.close(True)
            self.open(Channel(), str(self.folder / name)).close(True)

    def load(self, url: str) -> tuple[Any, str]:
        """With no view yet, no macro has started."""
        detector = self.service("com.sun.star.document.TypeDetection")
        kind, found = detector.queryTypeByDescriptor(properties(URL=url), True)
        names = {each.Name: each.Value for each in found + detector.getByName(kind)}
        chosen = names.get("FilterName") or names["PreferredFilter"]
        service = next(each.Value for each in self.service("com.sun.star.document.FilterFactory").getByName(chosen)
                       if each.Name == "DocumentService")
        document = self.service(service)
        document.load(properties(URL=url, FilterName=chosen, MacroExecutionMode=RUN_MACROS_UNASKED))
        return document, service

    def show(self, document: Any) -> None:
        frame = self.service("com.sun.star.frame.Desktop").findFrame("_blank", 0)
        view = document.createDefaultViewController(frame)
        view.attachModel(document)
        document.connectController(view)
        frame.setComponent(view.ComponentWindow, view)
        view.attachFrame(frame)
        document.setCurrentController(view)
        frame.activate()

    def take_picture(self, channel: Channel, document: Any, service: str, path: str) -> None:
        picture = self.folder / "page.png"
        with suppress(SuiteError, KeyError):
            document.storeToURL(picture.as_uri(), properties(FilterName=PICTURE_FILTERS[service]))
            channel.show(picture.read_bytes(), path)

    def prepare(self, document: Any) -> list[tuple[str, str, macros.Entry]]:
        """Rewrites each module, and lists the entry points with their library and module."""
        libraries, entries = document.BasicLibraries, []
        self.sources = []
        for event in document.Events.ElementNames:
            if document.Events.getByName(event):
                uno.invoke(document.Events, "replaceByName", (event, uno.Any("[]com.sun.star.beans.PropertyValue", ())))
        for name in libraries.ElementNames:
            libraries.loadLibrary(name)
            library = libraries.getByName(name)
            sources = {module: library.getByName(module) for module in library.ElementNames}
            self.sources += sources.values()
            for module, source in sources.items():
                rewritten, found = macros.rewrite(source, self.sources)
                library.replaceByName(module, rewritten)
                entries += [(name, module, entry) for entry in found]
            if sources:
                library.insertByName("DetonatorStandIns", macros.STAND_INS)
        return sorted(entries, key=lambda each: each[2].order)

    def open(self, channel: Channel, path: str) -> Any:
        channel.tell("open", PROGRAM, path)
        try:
            document, service = self.load(Path(path).as_uri())
        except (SuiteError, KeyError):
            channel.tell("trouble", "document")
            return None
        entries = self.prepare(document)
        if service.endswith("PresentationDocument") and any("VBA_ModuleType" in each for each in self.sources):
            channel.tell("trouble", "presentation")
            entries = []
        self.show(document)
        self.take_picture(channel, document, service, path)
        system = System(channel, self.folder, path)
        for library, module, entry in entries:
            channel.tell("macro", f"{module}.{entry.name}", status=entry.order < macros.BY_THE_USER)
            system.failure = "it could not be compiled, or stopped half way"
            with suppress(SuiteError):
                document.ScriptProvider.getScript(f"vnd.sun.star.script:{library}.{module}.{entry.starter}"
                                                  "?language=Basic&location=document").invoke((system,), (), ())
            if system.failure:
                channel.tell("trouble", "macro", f"{module}.{entry.name}", " ".join(system.failure.split()).strip("."))
        system.hand_over_files()
        return document
