from django.http import HttpResponse
from django.shortcuts import render

from symopt.web.access import STAFF, Request, allow


@allow(STAFF)
def home(request: Request) -> HttpResponse:
    return render(request, "site/base.html")
