from django.http import HttpResponse
from django.shortcuts import render

from symopt.web.access import SIGNED_IN, Request, allow


@allow(SIGNED_IN)
def home(request: Request) -> HttpResponse:
    return render(request, "site/base.html")
